// Cards remember where old objects may refer to young ones. Each has a byte of flags, and each flag has a list of the
// cards that carry it, so a collection visits the cards that matter without ever searching the table.
#include "gc/heap.h"

void gc_barrier_range(GcHeap *heap, const void *start, size_t size) {
    if (!size || !is_in_heap(heap, start) || state_at(heap, start) == 0) return;
    const char *last = (const char *)start + size - 1;
    for (const char *at = start; at < last; at += CARD_SIZE) gc_dirty_card(heap, at);
    gc_dirty_card(heap, last);
}

void gc_move(GcHeap *heap, void *to, const void *from, size_t size) {
    if (!size) return; // An empty span's reference is NULL, which `memmove` does not allow.
    memmove(to, from, size);
    gc_barrier_range(heap, to, size);
}

void gc_dirty_aged_cards(GcHeap *heap) {
    for (const uint32_t *card = heap->aged_cards; card < heap->aged_end; card++) {
        heap->mutator.cards[*card] &= ~REMEMBERED_AGED;
        gc_dirty_card(heap, (char *)heap + (size_t)*card * CARD_SIZE);
    }
    heap->aged_end = heap->aged_cards;
}

void gc_clean_dirty_cards(GcHeap *heap) {
    for (const uint32_t *card = heap->dirty_cards; card < heap->mutator.dirty_end; card++)
        heap->mutator.cards[*card] &= ~REMEMBERED_DIRTY;
    heap->mutator.dirty_end = heap->dirty_cards;
}
