// The shape of a method's control flow. An exception is an edge from a block to each of its region's `entries`.
#pragma once

#include "compiler/linear/linear.h"

// Drops the blocks and regions that cannot be reached, and sorts the rest into reverse postorder, keeping their present
// order where there is a choice, and each loop's blocks together. Sets each block's index, predecessor count and loop,
// and each region's entries. A loop is the run of blocks from the target of a backward edge to the last block that can
// lead back to it.
void graph_order_blocks(LinearMethod *method);

// The rest needs ordered blocks, and its answers live in the scratch arena.

typedef struct {
    Block **items;
    int count;
} BlockList;

// By block index; each list is in order.
BlockList *graph_predecessors(const LinearMethod *method);

static inline bool block_is_handler(const Block *block) { return block->first->operation == IR_CAUGHT; }

// A block's place in a preorder walk of the dominator tree, and how many places its subtree takes.
typedef struct {
    int place, size;
} Dominance;

// By block index. A block dominates a handler only if it must have run to its end by then.
Dominance *graph_dominance(const LinearMethod *method, const BlockList *predecessors);

static inline bool graph_dominates(const Dominance *dominance, const Block *above, const Block *below) {
    Dominance top = dominance[above->index];
    return (unsigned)(dominance[below->index].place - top.place) < (unsigned)top.size;
}

bool graph_has_loop(const LinearMethod *method);
