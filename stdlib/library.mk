# Embeds the library in the binary, with the index that lets it be loaded a member at a time.

-include stdlib/templates.mk

LIBRARY_FILES := $(call find,stdlib,*.cs-lite) $(LIBRARY_EXPANDED)
INDEXER_OBJECTS := $(BUILD)/objects/tools/index_library.o $(BUILD)/objects/compiler/symbols/declaration_syntax.o \
                   $(filter $(BUILD)/objects/base/% $(BUILD)/objects/grammar/% $(GENERATED)/grammar/%,$(OBJECTS))
OBJECTS += $(GENERATED)/library.o

$(BUILD)/index_library: $(INDEXER_OBJECTS)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(LIBRARIES)

# The folders are listed so that removing a file counts as a change.
$(GENERATED)/library.c: $(BUILD)/index_library $(LIBRARY_FILES) $(shell find stdlib -type d)
	@mkdir -p $(@D)
	@$(BUILD)/index_library $(LIBRARY_FILES) > $@
