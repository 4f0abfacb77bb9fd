// Field layout: where each field of a class or struct lies, on the real heap or on a model of another runtime's.
// It is arithmetic on sizes alone, so the same routine lays out live types and draws imagined ones.
#pragma once

#include "base/common.h"

typedef struct {
    const char *name;
    uint32_t pointer_size;
    uint32_t header_size;  // Before the word that a reference points at.
    uint32_t minimum_size; // Of an object, with its header.
    uint32_t granule;      // The allocator rounds every object's size up to this.
    bool reorders_fields;
} LayoutTarget;

extern const LayoutTarget layout_clr_x64, layout_clr_x86, layout_objc;

const LayoutTarget *layout_find_target(const char *name); // NULL if none has that name.

typedef enum { LAYOUT_PRIMITIVE, LAYOUT_REFERENCE, LAYOUT_STRUCT } LayoutFieldKind;

typedef struct {
    LayoutFieldKind kind;
    uint32_t size, alignment;
    bool has_references; // At any depth.
    uint32_t offset;     // The answer.
} LayoutField;

typedef struct {
    bool is_struct;
    bool is_sequential;     // What was asked for, which is a struct's default. References overrule it.
    uint32_t pack;          // 0 for the default.
    uint32_t minimum_size;  // Of a struct. References overrule this too.
    uint32_t inline_length; // If not 0, the fields are repeated so many times.
    uint32_t start;         // For a class, the `end` of its base, or the size of a pointer if it has none.
    LayoutField *fields;
    int field_count;
} LayoutRequest;

typedef struct {
    uint64_t end;  // Of the last field.
    uint64_t size; // Of a struct's value; a class's is `end`.
    uint32_t alignment;
    bool has_references;
} Layout;

// Sets each field's offset: from the method-table pointer in a class, and from the first byte in a struct.
Layout layout_fields(const LayoutTarget *target, const LayoutRequest *request);

// What the allocator hands out for an object whose last byte is `end` bytes past the place its references point at.
uint64_t layout_object_size(const LayoutTarget *target, uint64_t end);
