// Which types an object can be cast to.
#include "vm/machine.h"

// The CLR lets an array of integers or enums pass for one of any other integer type of the same size.
static bool is_integer(const MethodTable *table) {
    return table->storage >= STORAGE_I8 && table->storage <= STORAGE_NUINT;
}

static bool is_native_integer(const MethodTable *table) {
    return table->storage == STORAGE_NINT || table->storage == STORAGE_NUINT;
}

static bool is_delegate(const MethodTable *table) {
    const MethodTable *base = table->is.base;
    return base && base->is.is_library && name_is(base->is.name, "MulticastDelegate");
}

bool method_table_may_have_subtypes(const MethodTable *table) {
    switch (table->is.kind) {
    case TABLE_CLASS: return !table->is.is_sealed || is_delegate(table);
    case TABLE_INTERFACE: return true;
    case TABLE_ARRAY: return table->is.element->has_subtypes || is_integer(table->is.element);
    case TABLE_STRING:
    case TABLE_PRIMITIVE:
    case TABLE_ENUM:
    case TABLE_STRUCT: return false;
    }
    UNREACHABLE();
}

static bool array_is_subtype(Vm *vm, const MethodTable *table, const MethodTable *target) {
    if (table->is.kind != TABLE_ARRAY || table->is.rank != target->is.rank) return false;
    const MethodTable *from = table->is.element, *to = target->is.element;
    if (!method_table_is_value_type(from)) return method_table_is_subtype(vm, from, to);
    return is_integer(from) && is_integer(to) && from->size == to->size &&
           is_native_integer(from) == is_native_integer(to);
}

static bool derives_from(const MethodTable *table, const MethodTable *target) {
    if (target->depth == 0) return true; // Object, to which even an interface converts.
    while (table->depth > target->depth) table = table->is.base;
    return table == target;
}

// The answer is remembered as the target itself for yes, and as the VM for no.
static bool converts(Vm *vm, const MethodTable *table, const MethodTable *target) {
    const void *answer = map_get(&vm->subtypes, table, target);
    if (!answer) {
        answer = vm->host.converts(vm->host.context, table, target) ? (const void *)target : vm;
        map_put(&vm->arena, &vm->subtypes, table, target, answer);
    }
    return answer == target;
}

bool method_table_is_subtype(Vm *vm, const MethodTable *table, const MethodTable *target) {
    if (table == target) return true;
    if (!target->has_subtypes) return false;

    bool answer;
    if (target->is.kind == TABLE_ARRAY)
        answer = array_is_subtype(vm, table, target);
    else if (target->is.kind == TABLE_INTERFACE || target->is.is_sealed)
        answer = converts(vm, table, target);
    else
        answer = derives_from(table, target);

    MethodTable *cache = (MethodTable *)target;
    *(answer ? &cache->accepted : &cache->rejected) = table;
    return answer;
}
