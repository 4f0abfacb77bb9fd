// Immutable sets of small numbers. A changed set shares most of its nodes with the original, and operations skip
// what their operands share, so a branch costs what happens in it and not the number of variables in the function.
// NULL is the empty set. An operation that changes nothing returns its first operand, so `==` detects a change.
#pragma once

#include "base/vector.h"

typedef struct Set Set;

// Holds every number, and still does after some are removed.
extern const Set set_of_everything;

typedef struct {
    int first, count;
} Range;

const Set *set_with(Arena *arena, const Set *set, Range range);
bool set_has(const Set *set, int number);
bool set_has_all(const Set *set, Range range);

const Set *set_union(Arena *arena, const Set *first, const Set *second);
const Set *set_intersection(Arena *arena, const Set *first, const Set *second);
const Set *set_difference(Arena *arena, const Set *first, const Set *second);

// The members, in no particular order, of a set that is not everything.
typedef VECTOR(int) Numbers;
Numbers set_members(Arena *arena, const Set *set);
