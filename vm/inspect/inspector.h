// What the inspector's files share.
#pragma once

#include "vm/inspect/inspect.h"
#include "vm/machine.h"

#include <inttypes.h>
#include <sys/param.h>

// An address is shown as SOS shows it: `print(inspector, "at " ADDRESS, address_of(object))`.
#define ADDRESS "%016" PRIxPTR
static inline uintptr_t address_of(const void *pointer) { return (uintptr_t)pointer; }

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

typedef struct {
    const char *name, *value;
} Option;

// One command's run.
typedef struct {
    Vm *vm;
    GcHeap *heap;
    const InspectHost *host;
    FILE *stream;
    Arena *arena;
    InspectOutcome outcome;

    const struct Command *command;
    VECTOR(Option) options;
    char *operand; // What follows the options, trimmed.
} Inspector;

#define COMMAND(name, ...) void command_##name(Inspector *inspector);
#include "vm/inspect/commands.def"
#undef COMMAND

// ---- commands.c ----

void print(Inspector *inspector, const char *format, ...) PRINTF_LIKE(2);
void print_heading(Inspector *inspector, const char *format, ...) PRINTF_LIKE(2); // A whole line, in bold.
bool refuse(Inspector *inspector, const char *format, ...) PRINTF_LIKE(2);        // A whole line. Returns false.
bool refuse_usage(Inspector *inspector);

// The option's value, "" if it takes none, or NULL if it was not given.
const char *option(const Inspector *inspector, const char *name);
// Leaves `count` alone if the option was not given. Returns false, having said why, if it is no number.
bool option_count(Inspector *inspector, const char *name, uint64_t *count);

// ---- operands.c: each that fails has said why. Evaluating may collect, so read them before looking at the heap. ----

bool operand_address(Inspector *inspector, const char *text, char **address);
Object *operand_object(Inspector *inspector, const char *text);
const MethodTable *operand_type(Inspector *inspector, const char *text);

// NULL unless the operand has several words.
char *operand_last_word(const Inspector *inspector);
void operand_drop(Inspector *inspector, char *from); // Ends the operand there.

// ---- values.c ----

static inline bool object_is_gap(const Object *object) { return gc_layout_of(object)->flags & GC_LAYOUT_FREE; }
static inline const char *type_name(const Inspector *inspector, const MethodTable *table) {
    return method_table_name(inspector->vm, table);
}

const char *type_spelling(const Inspector *inspector, const MethodTable *table);
TypeMetadata type_metadata(const Inspector *inspector, const MethodTable *table);
bool type_is_scripts(const Inspector *inspector, const MethodTable *table); // Or is built from one that is.

int object_space(const Inspector *inspector, const Object *object); // 0 to 2, GC_LARGE or GC_FROZEN.
const char *space_name(int space);

// A field's name as the script wrote it: "Count" for "<Count>k__BackingField".
const char *field_spelling(Arena *arena, const char *name);

// The way to what lies `offset` bytes into a struct or an object, such as ".entries[3].value"; "" if no field does.
const char *path_within_type(Arena *arena, const MethodTable *table, size_t offset);
const char *path_within_object(Arena *arena, const Object *object, size_t offset);
const char *index_text(Arena *arena, const Array *array, size_t index); // "[2,3]"

enum { LONGEST_PREVIEW = 40 }; // Of a string, in UTF-16 units.

// One bounded line. `table` is the declared type.
const char *value_text(Inspector *inspector, Storage storage, const MethodTable *table, const void *place);
const char *string_text(Arena *arena, const uint16_t *characters, int32_t length, int32_t limit);

// ---- roots.c ----

typedef enum { ROOT_STATIC, ROOT_THREAD, ROOT_HANDLE, ROOT_FROZEN, ROOT_QUEUE } RootKind;

typedef struct {
    RootKind kind;
    bool is_scripts; // And not the library's.
    Object *object;
    void **slot;
    union {
        const StaticField *field;
        const Thread *thread;
        GcHandle handle;
    };
} Root;

typedef VECTOR(Root) RootList;

typedef struct {
    const char *name;  // As a path starts: "Bus.Ticked".
    const char *place; // "a static field"
} RootName;

RootList roots_list(Inspector *inspector); // The script's come first.
RootName root_name(Inspector *inspector, const Root *root);

// ---- reach.c: a breadth-first search of the object graph, with marks of its own. ----

typedef struct {
    Object *object;
    int parent; // The index of the visit that found it; or, for the start that was added with the number n, -1 - n.
} Visit;

typedef struct {
    Inspector *inspector;
    uint8_t *marks;
    Map dependents; // Key -> the values that dependent handles tie to it.
    VECTOR(Visit) visits;
    int next; // The first visit whose references have not been followed.
} Reach;

Reach reach_create(Inspector *inspector);
void reach_add(Reach *reach, Object *start, int number);
bool reach_has(const Reach *reach, const Object *object);

// Follows references until `goal`, which may be NULL, is marked or nothing is left.
void reach_spread(Reach *reach, const Object *goal);

// ---- tally.c: counts and sizes by type. ----

typedef struct {
    const MethodTable *table;
    const char *name;
    bool is_scripts;
    uint64_t count, size;
} TallyRow;

typedef struct {
    Inspector *inspector;
    Map by_table;
    VECTOR(TallyRow *) rows;
    uint64_t count, size;
} Tally;

TallyRow *tally_row(Tally *tally, const MethodTable *table);
void tally_add(void *tally, void *object); // Both are `GcObjectFunction`s, and ignore gaps.
void tally_remove(void *tally, void *object);
const char *tally_total(const Tally *tally); // "3 objects, 72 bytes"

// The smallest first and the script's types last, where the eye is. Returns how many rows did not fit in `limit`.
int tally_print(Tally *tally, uint64_t limit);
