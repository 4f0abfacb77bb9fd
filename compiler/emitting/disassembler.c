// Lists bytecode, by filling in each opcode's picture from opcodes.def.
#include "compiler/emitting/emitter.h"
#include "vm/bytecode.h"

#include <ctype.h>
#include <inttypes.h>

static const struct {
    const char *name, *picture;
} opcodes[] = {
#define OPCODE(name, picture) {#name, picture},
#include "vm/opcodes.def"
#undef OPCODE
};

typedef struct {
    Vm *vm;
    const Code *code;
    FILE *stream;
} Listing;

// A jump that is going by way of its POLL is shown as going straight.
static int index_of(const Listing *listing, const Bytecode *target) {
    if (site_of(target)->opcode == OP_POLL) target = target->x.target;
    return (int)(target - listing->code->instructions);
}

// A direct call leads to a method's code, or else to the instruction that will prepare it.
static const Method *method_entered_at(const Bytecode *entry) {
    return code_is_stub(entry) ? entry->x.method : site_of(entry)->code->method;
}

static void print_wide(const Listing *listing, char kind, WideOperand wide) {
    FILE *stream = listing->stream;
    switch (kind) {
    case '#': fprintf(stream, "%" PRId64, wide.value.i64); break;
    case '~': fprintf(stream, "%g", wide.value.f64); break;
    case '^': fprintf(stream, "%g", wide.value.f32); break;
    case '%': fputs(method_table_name(listing->vm, wide.table), stream); break;
    case '&': fprintf(stream, "%p", wide.value.pointer); break;
    case '@': fprintf(stream, "%d", index_of(listing, wide.target)); break;
    case '!': fputs(method_name(listing->vm, wide.method), stream); break;
    case '*': fputs(method_name(listing->vm, method_entered_at(wide.target)), stream); break;
    default: UNREACHABLE();
    }
}

static void print_picture(const Listing *listing, const Bytecode *instruction, const char *picture) {
    const int32_t narrow[] = {instruction->a, instruction->b, instruction->c, instruction->d};
    for (; *picture; picture++) {
        if (!strchr("$#~^%&@!*", picture[0]) || !islower((unsigned char)picture[1])) {
            fputc(*picture, listing->stream);
            continue;
        }
        char kind = *picture++;
        if (*picture >= 'x')
            print_wide(listing, kind, *picture == 'x' ? instruction->x : instruction->y);
        else
            fprintf(listing->stream, kind == '$' ? "$%d" : "%d", narrow[*picture - 'a']);
    }
}

static void print_map(const Listing *listing, const StackMap *map) {
    for (int i = 0; map && i < map->count; i++) {
        fprintf(listing->stream, "%s %s$%d", i ? "" : "  ; roots", map->references[i].is_interior ? "ref " : "",
                map->references[i].offset);
    }
}

static void print_instruction(const Listing *listing, const Bytecode *instruction) {
    const Site *site = site_of(instruction);
    FILE *stream = listing->stream;
    fprintf(stream, "%5d  ", (int)(instruction - listing->code->instructions));
    if (site->position && site->position != POSITION_OF_HANDOVER)
        fprintf(stream, "%c%-5d", site->inlined ? '+' : ':', vm_position(listing->vm, site->position).line);
    else
        fprintf(stream, "%6s", "");
    fprintf(stream, " %-34s ", opcodes[site->opcode].name);
    print_picture(listing, instruction, opcodes[site->opcode].picture);
    for (int i = 0; opcode_is_switch(site->opcode) && i < instruction->c; i++)
        fprintf(stream, "%s %d", i ? "," : ":", index_of(listing, instruction->x.targets[i]));
    print_map(listing, site->map);
    if (site->clause) fprintf(stream, "  ; in clause %d", site->clause);
    fputc('\n', stream);
}

static void print_clause(const Listing *listing, const Clause *clause) {
    FILE *stream = listing->stream;
    const Clause *first = listing->code->clauses;
    fprintf(stream, "  clause %d: %s", (int)(clause - first) + 1, clause->is_finally ? "finally" : "catch");
    if (clause->caught_type) fprintf(stream, " %s", method_table_name(listing->vm, clause->caught_type));
    fprintf(stream, " at %d", index_of(listing, clause->handler.start));
    if (clause->filter.start) fprintf(stream, ", filter at %d", index_of(listing, clause->filter.start));
    if (clause->parent) fprintf(stream, ", then clause %d", (int)(clause->parent - first) + 1);
    fputc('\n', stream);
}

void disassemble_method(Vm *vm, const Method *method, FILE *stream) {
    const Code *code = method->code;
    Listing listing = {vm, code, stream};
    fprintf(stream, "%s: a frame of %u bytes\n", method_name(vm, method), code->frame_size);
    for (int i = 1; i < code->instruction_count; i++) print_instruction(&listing, &code->instructions[i]);
    for (int i = 0; i < code->clause_count; i++) print_clause(&listing, &code->clauses[i]);
    fputc('\n', stream);
}
