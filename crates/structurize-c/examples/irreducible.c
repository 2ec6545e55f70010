// Structurizes a cycle with two entries, prints the result, and runs it beside the source.
#include <gpu_structurize.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned source(unsigned n) {
  unsigned x = n;
  if (n & 1)
    goto halve;
add:
  x += 5;
halve:
  x /= 2;
  if (x > 6)
    goto add;
  return x;
}

enum Type { BOOL, INT };
enum Block { ENTRY, ADD, HALVE, DONE, BLOCKS };
enum Value { N, IS_ODD, TO_ADD, SUM, TO_HALVE, HALF, IS_LARGE, VALUES };

#define LIST(...) (const uint32_t[]){__VA_ARGS__}

static const GsBlock blocks[BLOCKS] = {
    [ENTRY] = {.terminator = GS_BRANCH, .operand = IS_ODD, .successors = LIST(HALVE, ADD), .successor_count = 2},
    [ADD] = {.terminator = GS_BRANCH, .successors = LIST(HALVE), .successor_count = 1},
    [HALVE] = {.terminator = GS_BRANCH, .operand = IS_LARGE, .successors = LIST(ADD, DONE), .successor_count = 2},
    [DONE] = {.terminator = GS_RETURN, .operand = HALF},
};

static const GsValue values[VALUES] = {
    [N] = {INT, GS_NONE, 0, NULL, 0, NULL},
    [IS_ODD] = {BOOL, ENTRY, 0, LIST(N), 1, NULL},
    [TO_ADD] = {INT, ADD, GS_PHI, LIST(N, HALF), 2, LIST(ENTRY, HALVE)},
    [SUM] = {INT, ADD, 0, LIST(TO_ADD), 1, NULL},
    [TO_HALVE] = {INT, HALVE, GS_PHI, LIST(N, SUM), 2, LIST(ENTRY, ADD)},
    [HALF] = {INT, HALVE, 0, LIST(TO_HALVE), 1, NULL},
    [IS_LARGE] = {BOOL, HALVE, 0, LIST(HALF), 1, NULL},
};

// What each instruction of the source does with its one operand.
static unsigned compute(uint32_t value, unsigned x) {
  return value == IS_ODD ? x & 1 : value == SUM ? x + 5 : value == HALF ? x / 2 : x > 6;
}

// The values of the input, followed by the added ones.
static unsigned *place(unsigned *state, GsOperand operand) {
  return &state[operand.kind == GsOperandKind_Added ? VALUES + operand.id : operand.id];
}

static unsigned read(unsigned *state, GsOperand operand) {
  int is_constant = operand.kind != GsOperandKind_Input && operand.kind != GsOperandKind_Added;
  return is_constant ? operand.id : *place(state, operand);
}

static unsigned evaluate(unsigned *state, const GsInstruction *instruction, uint32_t from) {
  const GsOperand *operands = instruction->operands;
  switch (instruction->operation) {
  case GsOperation_Phi:
    for (size_t i = 0; i < instruction->operand_count; i++)
      if (instruction->predecessors[i] == from)
        return read(state, operands[i]);
    break;
  case GsOperation_Copy:
    return compute(instruction->original, read(state, operands[0]));
  case GsOperation_Select:
    return read(state, operands[read(state, operands[0]) ? 1 : 2]);
  case GsOperation_Equal:
    return read(state, operands[0]) == read(state, operands[1]);
  }
  abort();
}

static void run_block(unsigned *state, size_t size, const GsNewBlock *block, uint32_t from) {
  // All phis read their operands at once.
  unsigned before[size];
  for (size_t i = 0; i < size; i++)
    before[i] = state[i];
  for (const GsInstruction *it = block->prologue; it != block->prologue + block->prologue_count; it++)
    *place(state, it->result) = evaluate(it->operation == GsOperation_Phi ? before : state, it, from);
  for (uint32_t value = 0; value < VALUES && block->body != GS_NONE; value++) {
    if (values[value].block != block->body || values[value].flags & GS_PHI)
      continue;
    GsOperand operand = {GsOperandKind_Input, values[value].operands[0]};
    for (size_t i = 0; i < block->replacement_count; i++)
      if (block->replacements[i].from == values[value].operands[0])
        operand = block->replacements[i].to;
    state[value] = compute(value, read(state, operand));
  }
  for (const GsInstruction *it = block->epilogue; it != block->epilogue + block->epilogue_count; it++)
    *place(state, it->result) = evaluate(state, it, from);
}

static unsigned run(const GsResult *result, unsigned n) {
  size_t size = VALUES + result->added_count;
  unsigned state[size];
  for (size_t i = 0; i < size; i++)
    state[i] = i == N ? n : 0;
  for (uint32_t label = 0, from = GS_NONE;;) {
    run_block(state, size, &result->blocks[label], from);
    const GsExit *exit = &result->blocks[label].exit;
    unsigned operand = read(state, exit->operand);
    if (exit->kind == GsExitKind_Return)
      return operand;
    int takes_second = exit->kind == GsExitKind_IfTrue      ? !operand
                       : exit->kind == GsExitKind_IfInRange ? operand - exit->first >= exit->count
                                                            : 0;
    from = label;
    label = exit->targets[takes_second];
  }
}

// Returns how many loops there are.
static int print(const GsResult *result) {
  static const char *const names[BLOCKS] = {"entry", "add", "halve", "done"};
  int loops = 0;
  for (size_t label = 0; label < result->block_count; label++) {
    const GsNewBlock *block = &result->blocks[label];
    printf("%zu: %s", label, block->body == GS_NONE ? "(added)" : names[block->body]);
    if (block->merge != GS_NONE)
      printf(", merge %u", block->merge);
    if (block->continue_target != GS_NONE) {
      printf(", continue %u", block->continue_target);
      loops++;
    }
    for (size_t i = 0; i < block->exit.target_count; i++)
      printf("%s%u", i ? " or " : " -> ", block->exit.targets[i]);
    printf("\n");
  }
  return loops;
}

int main(void) {
  const GsFunction function = {.blocks = blocks, .block_count = BLOCKS, .values = values, .value_count = VALUES,
                               .bool_type = BOOL, .integer_type = INT, .return_type = INT};
  GsResult *result = gpu_structurize(&function, NULL);
  int is_right = result->status == GsStatus_Ok && print(result) == 1;
  for (unsigned n = 0; n < 1000 && is_right; n++)
    is_right = run(result, n) == source(n);
  puts(is_right ? "one loop, and the same 1000 results" : *result->message ? result->message : "the results differ");
  gpu_structurize_free(result);
  return !is_right;
}
