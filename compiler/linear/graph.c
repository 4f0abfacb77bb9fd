#include "compiler/linear/graph.h"

static void add_entries(LinearMethod *method, Region *region, const Region *source) {
    for (; source; source = source->parent) {
        if (source->filter) VECTOR_PUSH(method->arena, &region->entries, source->filter);
        VECTOR_PUSH(method->arena, &region->entries, source->handler);
    }
}

// After a filter come its own handler or the clauses further out, and before those the finally handlers further in.
static void find_entries(LinearMethod *method) {
    VECTOR_EACH (region, method->regions) {
        region->entries.count = 0;
        add_entries(method, region, region);
    }
    VECTOR_EACH (region, method->regions) {
        if (region->guard) {
            VECTOR_PUSH(method->arena, &region->guard->entries, region->handler);
            add_entries(method, region->guard, region->parent);
        }
        if (region->kind != REGION_FINALLY) continue;
        for (const Region *outer = region->parent; outer; outer = outer->parent)
            if (outer->guard) VECTOR_PUSH(method->arena, &outer->guard->entries, region->handler);
    }
}

static int edge_count(const Block *block) {
    return block->successor_count + (block->region ? block->region->entries.count : 0);
}

static Block *edge_target(const Block *block, int edge) {
    if (edge < block->successor_count) return block->successors[edge];
    return block->region->entries.items[edge - block->successor_count];
}

// What a depth-first search visits first comes last in the order. So it takes the edges from last to first, and of the
// two arms of a branch, the later one first.
static Block *edge_target_in_order(const Block *block, int edge) {
    bool is_reversed = block->successor_count == 2 && block->successors[0]->index > block->successors[1]->index;
    return edge_target(block, is_reversed && edge < 2 ? 1 - edge : edge);
}

static void sort_blocks(LinearMethod *method) {
    int total = method->blocks.count;
    Block **sorted = ARENA_ARRAY(method->scratch, Block *, total);
    struct Visit {
        Block *block;
        int edges_left;
    } *stack = ARENA_ARRAY(method->scratch, struct Visit, total);
    VECTOR_EACH (block, method->blocks) block->predecessor_count = 0;

    Block *entry = method->blocks.items[0];
    entry->predecessor_count = 1;
    stack[0] = (struct Visit){entry, edge_count(entry)};
    int start = total;
    for (int depth = 1; depth > 0;) {
        struct Visit *top = &stack[depth - 1];
        if (top->edges_left == 0) {
            sorted[--start] = top->block;
            depth--;
            continue;
        }
        Block *next = edge_target_in_order(top->block, --top->edges_left);
        if (next->predecessor_count == 0) stack[depth++] = (struct Visit){next, edge_count(next)};
        next->predecessor_count = block_is_handler(next) ? 1 : next->predecessor_count + 1;
    }

    method->blocks.count = total - start;
    for (int i = 0; i < method->blocks.count; i++) {
        Block *block = sorted[start + i];
        block->index = i;
        block->loop_end = block->loop_depth = 0;
        method->blocks.items[i] = block;
    }
}

// A tree of loops, whose leaves are the other blocks. The entry is in no loop, and so can stand for the whole method.
typedef struct {
    int parent;                    // The header of the innermost loop around the block; for a header, the next one out.
    int first_child, next_sibling; // In order. 0 for none.
    int visited_for;
} Nest;

// A loop's members are the later blocks from which a backward edge to its header can be reached.
static void claim_members(Nest *nests, const BlockList *predecessors, int header, int *stack) {
    int count = 0;
    for (stack[count++] = header; count > 0;) {
        BlockList sources = predecessors[stack[--count]];
        VECTOR_EACH (source, sources) {
            Nest *nest = &nests[source->index];
            if (source->index <= header || nest->visited_for == header) continue;
            nest->visited_for = header;
            if (!nest->parent) nest->parent = header;
            stack[count++] = source->index;
        }
    }
}

static Nest *find_nests(const LinearMethod *method) {
    int count = method->blocks.count;
    const BlockList *predecessors = graph_predecessors(method);
    Nest *nests = ARENA_ARRAY(method->scratch, Nest, count);
    int *stack = ARENA_ARRAY(method->scratch, int, count);
    for (int i = count - 1; i > 0; i--) claim_members(nests, predecessors, i, stack);
    for (int i = count - 1; i > 0; i--) {
        // A return or a throw in the middle of a loop stays there, so that the loop can fall into what follows it.
        BlockList sources = predecessors[i];
        const Block *block = method->blocks.items[i];
        if (!edge_count(block) && sources.count == 1) nests[i].parent = nests[sources.items[0]->index].parent;
        Nest *parent = &nests[nests[i].parent];
        nests[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    return nests;
}

// A depth-first order may put what follows a loop, and so the whole rest of the method, in the middle of it.
static void gather_loops(LinearMethod *method) {
    const Nest *nests = find_nests(method);
    Block **blocks = (Block **)arena_copy(method->scratch, (const void *)method->blocks.items,
                                          sizeof(Block *) * (size_t)method->blocks.count);
    int old = 0;
    for (int i = 1; i < method->blocks.count; i++) {
        if (nests[old].first_child) {
            old = nests[old].first_child;
        } else {
            while (!nests[old].next_sibling) old = nests[old].parent;
            old = nests[old].next_sibling;
        }
        method->blocks.items[i] = blocks[old];
        blocks[old]->index = i;
    }
}

static bool has_backward_edge(const LinearMethod *method) {
    VECTOR_EACH (block, method->blocks)
        for (int edge = 0; edge < edge_count(block); edge++)
            if (edge_target(block, edge)->index <= block->index) return true;
    return false;
}

static void drop_unused_regions(LinearMethod *method) {
    int count = 0;
    VECTOR_EACH (region, method->regions) {
        if (region->handler->predecessor_count == 0) continue;
        region->index = count;
        method->regions.items[count++] = region;
    }
    method->regions.count = count;
}

static void find_loops(LinearMethod *method) {
    Block **blocks = method->blocks.items;
    VECTOR_EACH (block, method->blocks)
        for (int edge = 0; edge < edge_count(block); edge++) {
            Block *target = edge_target(block, edge);
            if (target->index <= block->index) target->loop_end = block->index + 1;
        }
    for (int start = method->blocks.count - 1; start >= 0; start--) {
        Block *header = blocks[start];
        for (int i = start; i < header->loop_end; i++) {
            if (blocks[i]->loop_end > header->loop_end) header->loop_end = blocks[i]->loop_end;
            blocks[i]->loop_depth++;
        }
    }
}

void graph_order_blocks(LinearMethod *method) {
    // A filter's entries may name regions that turn out to be unused, but only until the next ordering.
    find_entries(method);
    sort_blocks(method);
    drop_unused_regions(method);
    if (!has_backward_edge(method)) return;
    gather_loops(method);
    find_loops(method);
}

BlockList *graph_predecessors(const LinearMethod *method) {
    BlockList *lists = ARENA_ARRAY(method->scratch, BlockList, method->blocks.count);
    VECTOR_EACH (block, method->blocks)
        for (int edge = 0; edge < edge_count(block); edge++) lists[edge_target(block, edge)->index].count++;
    for (int i = 0; i < method->blocks.count; i++)
        lists[i] = (BlockList){.items = ARENA_ARRAY(method->scratch, Block *, lists[i].count)};
    VECTOR_EACH (block, method->blocks)
        for (int edge = 0; edge < edge_count(block); edge++) {
            BlockList *list = &lists[edge_target(block, edge)->index];
            list->items[list->count++] = block;
        }
    return lists;
}

enum { UNKNOWN = -1 };

static int common_dominator(const int *parents, int left, int right) {
    while (left != right) {
        if (left > right)
            left = parents[left];
        else
            right = parents[right];
    }
    return left;
}

// The latest predecessor goes first, so that the arms of a long chain of tests each take one step to meet the chain.
static int immediate_dominator(const int *parents, const Block *block, BlockList predecessors) {
    int found = UNKNOWN;
    for (int i = predecessors.count - 1; i >= 0; i--) {
        int source = predecessors.items[i]->index;
        if (parents[source] == UNKNOWN) continue;
        if (block_is_handler(block)) source = parents[source];
        found = found == UNKNOWN ? source : common_dominator(parents, found, source);
    }
    return found;
}

// Cooper, Harvey and Kennedy's iteration.
static int *dominator_tree(const LinearMethod *method, const BlockList *predecessors) {
    int count = method->blocks.count;
    int *parents = ARENA_ARRAY(method->scratch, int, count);
    for (int i = 1; i < count; i++) parents[i] = UNKNOWN;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 1; i < count; i++) {
            int parent = immediate_dominator(parents, method->blocks.items[i], predecessors[i]);
            changed |= parent != parents[i];
            parents[i] = parent;
        }
    }
    return parents;
}

Dominance *graph_dominance(const LinearMethod *method, const BlockList *predecessors) {
    int count = method->blocks.count;
    const int *parents = dominator_tree(method, predecessors);
    Dominance *dominance = ARENA_ARRAY(method->scratch, Dominance, count);
    for (int i = count - 1; i >= 0; i--) {
        dominance[i].size++;
        if (i > 0) dominance[parents[i]].size += dominance[i].size;
    }
    int *places_taken = ARENA_ARRAY(method->scratch, int, count);
    for (int i = 1; i < count; i++) {
        int parent = parents[i];
        dominance[i].place = dominance[parent].place + 1 + places_taken[parent];
        places_taken[parent] += dominance[i].size;
    }
    return dominance;
}

// The edges between a filter and the handlers around it can go both ways without making anything run twice.
bool graph_has_loop(const LinearMethod *method) {
    VECTOR_EACH (block, method->blocks)
        if (block->loop_end && !block_is_handler(block)) return true;
    return false;
}
