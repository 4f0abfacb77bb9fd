# Expands each template of the library into ordinary source; tools/expand-template.awk describes the notation.
LIBRARY_TEMPLATES := $(sort $(shell find stdlib -name '*.cs-template'))
LIBRARY_EXPANDED := $(LIBRARY_TEMPLATES:%.cs-template=$(GENERATED)/%.cs-lite)

$(GENERATED)/%.cs-lite: %.cs-template stdlib/primitives.table tools/expand-template.awk
	@mkdir -p $(@D)
	@awk -f tools/expand-template.awk stdlib/primitives.table $< >$@
