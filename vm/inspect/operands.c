// Finds the object or the type that a command names. No address is read before the heap has vouched for it.
#include "vm/inspect/inspector.h"

#include <ctype.h>

// Shorter words of hexadecimal letters, such as "face", are names.
enum { SHORTEST_BARE_ADDRESS = 8, LONGEST_ADDRESS = 16 };

char *operand_last_word(const Inspector *inspector) {
    char *space = strrchr(inspector->operand, ' ');
    return space ? space + 1 : NULL;
}

void operand_drop(Inspector *inspector, char *from) {
    while (from > inspector->operand && isspace((uint8_t)from[-1])) from--;
    *from = '\0';
}

static bool parse_address(const char *text, char **address) {
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (!count || digits[count] || count > LONGEST_ADDRESS) return false;
    *address = (char *)strtoull(digits, NULL, 16);
    return isdigit((uint8_t)*text) || count >= SHORTEST_BARE_ADDRESS;
}

static bool is_stopped(const Vm *vm, const Thread *thread) {
    const Scheduler *scheduler = &vm->scheduler;
    if (thread->state == THREAD_RUNNING) return true;
    if (!scheduler->suspensions.count) return false;
    Suspension run = VECTOR_LAST(scheduler->suspensions);
    return thread == (run.running ?: run.main);
}

// A stopped thread's innermost local of that name; in a script, the caller's, or else a static field.
static Object *find_variable(Inspector *inspector, const char *name) {
    bool is_script = !inspector->host->evaluate;
    if (!is_script && !inspector->vm->scheduler.suspensions.count) return NULL;
    Object *in_static = NULL;
    RootList roots = roots_list(inspector);
    VECTOR_EACH (root, roots) {
        bool is_candidate =
            root.kind == ROOT_THREAD ? is_stopped(inspector->vm, root.thread) : is_script && root.kind == ROOT_STATIC;
        if (!is_candidate || strcmp(root_name(inspector, &root).name, name) != 0) continue;
        if (root.kind == ROOT_THREAD) return root.object;
        in_static = root.object;
    }
    return in_static;
}

static bool evaluate(Inspector *inspector, const char *text, Object **value) {
    const InspectHost *host = inspector->host;
    *value = find_variable(inspector, text);
    if (*value) return true;
    if (!host->evaluate)
        return refuse(inspector, "'%s' is not an address, nor a static field or live local that holds an object.",
                      text);
    if (host->evaluate(host->context, text, value)) return *value || refuse(inspector, "'%s' is null.", text);
    inspector->outcome = INSPECT_FAILED;
    return false;
}

bool operand_address(Inspector *inspector, const char *text, char **address) {
    if (!*text) return refuse_usage(inspector);
    if (parse_address(text, address)) return true;
    Object *value = NULL;
    if (!evaluate(inspector, text, &value)) return false;
    *address = value->table->storage == STORAGE_NINT ? *(char **)(value + 1) : (char *)value;
    return true;
}

static bool is_method_table(const Inspector *inspector, const void *address) {
    VECTOR_EACH (table, inspector->vm->tables)
        if (table == address) return true;
    return false;
}

Object *operand_object(Inspector *inspector, const char *text) {
    char *address = NULL;
    if (!operand_address(inspector, text, &address)) return NULL;
    Object *object = gc_object_containing(inspector->heap, address);
    if (object && object_is_gap(object)) object = NULL;
    if (object && (char *)object == address) return object;

    const char *why = "nothing lives there. Objects move when they are collected, so an address goes stale";
    if (object)
        why = arena_format(inspector->arena, "it is %td bytes into the %s at " ADDRESS, address - (char *)object,
                           type_name(inspector, object->table), address_of(object));
    else if (is_method_table(inspector, address))
        why = "it is a method table, which !dumpmt shows";
    refuse(inspector, ADDRESS " is not an object: %s.", address_of(address), why);
    return NULL;
}

// For what C# cannot name from here: "System.Collections.Generic.List`1[System.Int32]", or a private class.
static const MethodTable *find_loaded_type(const Inspector *inspector, const char *name) {
    const MethodTable *latest = NULL;
    VECTOR_EACH (table, inspector->vm->tables)
        if (table->is.symbol && (name_is(table->is.name, name) || name_is(type_name(inspector, table), name)))
            latest = table;
    return latest;
}

// "typeof(Node)", or an expression whose value is a Node.
static const MethodTable *type_of_expression(Inspector *inspector, const char *text) {
    Object *value = find_variable(inspector, text);
    if (!value && !(inspector->host->evaluate && evaluate(inspector, text, &value))) return NULL;
    VECTOR_EACH (table, inspector->vm->tables)
        if (table->type_object == value) return table;
    return value->table;
}

const MethodTable *operand_type(Inspector *inspector, const char *text) {
    char *address;
    const MethodTable *table = NULL;
    if (!*text) {
        refuse_usage(inspector);
    } else if (parse_address(text, &address)) {
        if (is_method_table(inspector, address)) return (const MethodTable *)address;
        const Object *object = (const Object *)address;
        if (gc_is_object(inspector->heap, object) && !object_is_gap(object)) return object->table;
        refuse(inspector, ADDRESS " is not a method table.", address_of(address));
    } else {
        const InspectHost *host = inspector->host;
        const VmHost *compiler = &inspector->vm->host;
        table = host->find_type ? host->find_type(host->context, text) : compiler->parse_type(compiler->context, text);
        if (!table) table = find_loaded_type(inspector, text);
        if (!table) table = type_of_expression(inspector, text);
        if (!table) refuse(inspector, "There is no type named '%s'.", text);
    }
    return table;
}
