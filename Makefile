# make            builds build/cslite, and installs nothing
# make run        runs an example, or FILE=script.cs-lite with ARGS=...
# make test       runs the unit suites and the golden cases; FILTER='lexer/*' picks some
# make bench      times the benchmarks beside LuaJIT, Lua, Mono, and .NET if DOTNET_ROOT is set; ARGS=--help says more
# make lint       checks the formatting and docs/library.md, which `make format` rewrites, and runs clang-tidy
# VARIANT=debug   builds quickly and unoptimised in build/debug; VARIANT=sanitize adds ASan and UBSan in build/sanitize

VARIANT ?= release
BUILD ?= build$(if $(filter-out release,$(VARIANT)),/$(VARIANT))
GENERATED := $(BUILD)/generated
FILE ?= examples/hello.cs-lite

release_CFLAGS := -O2 -g -fno-pie -ffunction-sections -fdata-sections
debug_CFLAGS := -O0 -g -fno-pie
sanitize_CFLAGS := -O1 -g -fno-pie -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
ifndef $(VARIANT)_CFLAGS
$(error VARIANT must be release, debug or sanitize)
endif

LANGUAGE := -std=gnu17 -D_GNU_SOURCE -I. -I$(GENERATED)
ALL_CFLAGS = $(LANGUAGE) -Wall -Wextra $(if $(CI),-Werror) $($(VARIANT)_CFLAGS) $(CFLAGS)
ALL_LDFLAGS = -no-pie -Wl,--as-needed $(filter -fsanitize=%,$(ALL_CFLAGS)) $(LDFLAGS)
LIBRARIES := -licui18n -licuuc -licudata -lpcre2-16 -lgmp -ledit -ltinfo -lmd -lbsd -lmd -lstdc++ -lm

# Loading shared libraries would take longer than everything else that a short script does.
# ICU names dlopen for plug-ins, which it never loads here; glibc's would only make the linker warn.
release_LINKAGE := -static -Wl,--gc-sections,--wrap=dlopen,--defsym=__wrap_dlopen=abort

find = $(sort $(shell find $(wildcard $(1)) /dev/null -name '$(2)'))
FOLDERS := base grammar gc vm compiler stdlib/native cli
SOURCES := $(filter-out cli/main.c,$(call find,$(FOLDERS),*.c))
GENERATED_SOURCES := $(patsubst %.re,$(GENERATED)/%.c,$(wildcard grammar/*.re)) \
                     $(patsubst %.y,$(GENERATED)/%.tab.c,$(wildcard grammar/*.y))
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o) $(GENERATED_SOURCES:%.c=%.o)
TEST_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(call find,tests,*.c))
TEST_SUPPORT := $(filter $(BUILD)/objects/tests/support/%,$(TEST_OBJECTS))
LINTED := $(call find,$(FOLDERS) stdlib tools tests,*.[ch])

.PHONY: all objects run test bench lint format clean
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

all: $(BUILD)/cslite

# The library's rules add its text and its index to OBJECTS.
-include stdlib/library.mk

objects: $(OBJECTS)

$(BUILD)/cslite: $(BUILD)/objects/cli/main.o $(BUILD)/libcslite.a
	$(CC) $($(VARIANT)_LINKAGE) $(ALL_LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/libcslite.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcsTP $@ $^

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(GENERATED)/%.o: $(GENERATED)/%.c
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The first two passes would merge the handlers' separate dispatch jumps into one, which predicts far worse.
# Each handler starts a cache line, or else adding one would shift the rest and change their speed by up to a fifth.
# C# rounds a product before it adds to it, and has no `errno`.
$(BUILD)/objects/vm/interpreter.o: ALL_CFLAGS += -fno-gcse -fno-crossjumping -ffp-contract=off -fno-math-errno \
    -fno-strict-aliasing -fno-tree-vectorize -fno-var-tracking-assignments \
    -falign-jumps=64 --param=align-threshold=65536

$(BUILD)/objects/cli/report/page.o: cli/report/style.css

EXPAND_TOKENS = $(CC) -E -P -x c grammar/tokens.def

$(GENERATED)/%.c: %.re grammar/tokens.def
	@mkdir -p $(@D)
	$(EXPAND_TOKENS) '-DTOKEN(...)=' '-DSYMBOL(name,text,...)=text { return add_symbol(lexer, TOKEN_##name); }' \
	    '-DWORD(name,text,...)=text { return add_word(lexer, TOKEN_##name); }' > $(@D)/tokens.re
	re2c -W -Werror --no-generation-date -I $(@D) -o $@ $<

# Bison has no #include, so the %token lines are made from the token table and put in place of a marker.
$(GENERATED)/%.y: %.y grammar/tokens.def
	@mkdir -p $(@D)
	$(EXPAND_TOKENS) '-DTOKEN(name,text,...)=%token <token> name text' | tr '\n' ' ' > $@.tokens
	{ echo '#line 1 "$<"'; sed "s@^// %tokens.*@$$(sed 's/&/\\&/g' $@.tokens)@" $<; } > $@

$(GENERATED)/%.tab.c: $(GENERATED)/%.y
	bison -Wall -Werror -o $@ $<

$(BUILD)/tests: $(TEST_OBJECTS) $(BUILD)/libcslite.a
	$(CC) $(ALL_LDFLAGS) -o $@ $^ -lcriterion $(LIBRARIES)

# `make build/unit/gc_heap` links one suite alone.
$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(TEST_SUPPORT) $(BUILD)/libcslite.a
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ -lcriterion $(LIBRARIES)

$(BUILD)/library_manual: $(BUILD)/objects/tools/library_manual.o $(BUILD)/libcslite.a
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/library.md: docs/library.md $(BUILD)/library_manual
	{ sed '/^<!-- make format writes the rest/q' $<; $(BUILD)/library_manual; } > $@

run:
	@tools/install-packages build
	@$(MAKE) -s -j$$(nproc) all >&2
	@$(BUILD)/cslite $(FILE) $(ARGS)

test:
	@tools/install-packages build test
	@$(MAKE) -s -j$$(nproc) all $(BUILD)/tests
	CSLITE=$(BUILD)/cslite $(BUILD)/tests $(if $(FILTER),--filter '$(FILTER)')

bench:
	@tools/install-packages build bench
	@$(MAKE) -s -j$$(nproc) all
	tests/bench/compare --cslite $(BUILD)/cslite $(ARGS)

lint:
	@tools/install-packages build test lint
	@$(MAKE) -s -j$$(nproc) $(BUILD)/library.md
	@diff docs/library.md $(BUILD)/library.md
	@clang-format --dry-run -Werror $(LINTED)
	@printf '%s\n' $(filter %.c,$(LINTED)) | \
	    xargs -P$$(nproc) -I{} clang-tidy --quiet {} -- $(LANGUAGE) -fno-caret-diagnostics

format: $(BUILD)/library.md
	@cp $< docs/library.md
	@clang-format -i $(LINTED)

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/objects $(GENERATED),*.d)
