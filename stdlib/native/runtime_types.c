// The natives of System.Type. The first argument of each is a method table.
#include "stdlib/native/natives.h"
#include "vm/machine.h"

// As in Type.cs-lite.
typedef enum { TRAIT_SEALED, TRAIT_ABSTRACT, TRAIT_FLAGS, TRAIT_LIBRARY, TRAIT_HAS_REFERENCES, TRAIT_REF_STRUCT } Trait;

static const struct {
    const char *type;
    int type_code;
} primitives[] = {
    [STORAGE_BOOL] = {"System.Boolean", 3}, [STORAGE_CHAR] = {"System.Char", 4},
    [STORAGE_I8] = {"System.SByte", 5},     [STORAGE_U8] = {"System.Byte", 6},
    [STORAGE_I16] = {"System.Int16", 7},    [STORAGE_U16] = {"System.UInt16", 8},
    [STORAGE_I32] = {"System.Int32", 9},    [STORAGE_U32] = {"System.UInt32", 10},
    [STORAGE_I64] = {"System.Int64", 11},   [STORAGE_U64] = {"System.UInt64", 12},
    [STORAGE_NINT] = {"System.IntPtr", 1},  [STORAGE_NUINT] = {"System.UIntPtr", 1},
    [STORAGE_F32] = {"System.Single", 13},  [STORAGE_F64] = {"System.Double", 14},
};

static const MethodTable *table_of(const NativeCall *call) { return call->arguments[0].pointer; }

static void return_type(NativeCall *call, const MethodTable *table) {
    call->result->object = table ? method_table_type_object(call->vm, table) : NULL;
}

static void return_text(NativeCall *call, const char *text) {
    call->result->string = text && *text ? native_string_from_utf8(call, text, strlen(text)) : NULL;
}

static bool has_trait(const MethodTable *table, Trait trait) {
    switch (trait) {
    case TRAIT_SEALED: return table->is.is_sealed;
    case TRAIT_ABSTRACT: return table->is.is_abstract;
    case TRAIT_FLAGS: return table->is.is_flags;
    case TRAIT_LIBRARY: return table->is.is_library;
    case TRAIT_HAS_REFERENCES: return table->layout.reference_count > 0;
    case TRAIT_REF_STRUCT: return table->is.is_ref_struct;
    }
    UNREACHABLE();
}

void native_type_from_handle(NativeCall *call) { return_type(call, table_of(call)); }
void native_type_kind(NativeCall *call) { call->result->i32 = table_of(call)->is.kind; }
void native_type_has(NativeCall *call) { call->result->i32 = has_trait(table_of(call), call->arguments[1].i32); }
void native_type_base(NativeCall *call) { return_type(call, table_of(call)->is.base); }
void native_type_element(NativeCall *call) { return_type(call, table_of(call)->is.element); }
void native_type_rank(NativeCall *call) { call->result->i32 = table_of(call)->is.rank; }
void native_type_size(NativeCall *call) { call->result->u32 = table_of(call)->size; }
void native_type_namespace(NativeCall *call) { return_text(call, table_of(call)->is.namespace_name); }
void native_type_text(NativeCall *call) { return_text(call, method_table_name(call->vm, table_of(call))); }

void native_type_is_subtype(NativeCall *call) {
    call->result->i32 = method_table_is_subtype(call->vm, table_of(call), call->arguments[1].pointer);
}

void native_type_related(NativeCall *call) {
    const VmHost *host = &call->vm->host;
    return_type(call,
                host->related_type(host->context, table_of(call), call->arguments[1].i32, call->arguments[2].i32));
}

void native_type_spelling(NativeCall *call) {
    const VmHost *host = &call->vm->host;
    return_text(call, host->spell_type(host->context, table_of(call)));
}

void native_type_underlying(NativeCall *call) {
    return_type(call, native_type(call, primitives[table_of(call)->storage].type));
}

void native_type_primitive_code(NativeCall *call) { call->result->i32 = primitives[table_of(call)->storage].type_code; }

void native_type_simple_name(NativeCall *call) {
    const TypeDescription *is = &table_of(call)->is;
    return_text(call, is->arity ? arena_format(&call->vm->arena, "%s`%d", is->name, is->arity) : is->name);
}

void native_type_member_count(NativeCall *call) { call->result->i32 = table_of(call)->is.member_count; }

void native_type_member_value(NativeCall *call) {
    call->result->u64 = table_of(call)->is.members[call->arguments[1].i32].value;
}

void native_type_member_name(NativeCall *call) {
    return_text(call, table_of(call)->is.members[call->arguments[1].i32].name);
}

static const Field *field_of(const NativeCall *call) { return &table_of(call)->is.fields[call->arguments[1].i32]; }

void native_type_field_count(NativeCall *call) { call->result->i32 = table_of(call)->is.field_count; }
void native_type_field_name(NativeCall *call) { return_text(call, field_of(call)->name); }

// From the start of the object's data, in a class as in a struct.
void native_type_field_offset(NativeCall *call) {
    call->result->u32 = field_of(call)->offset - (method_table_is_value_type(table_of(call)) ? 0 : sizeof(Object));
}
