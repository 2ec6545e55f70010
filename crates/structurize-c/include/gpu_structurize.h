// The C interface of gpu-structurize. cbindgen makes this file: `UPDATE_HEADER=1 cargo test` writes it again.

#ifndef GPU_STRUCTURIZE_H
#define GPU_STRUCTURIZE_H

#include <stddef.h>
#include <stdint.h>

// Stands for no block, no value or no type.
#define GS_NONE 4294967295

// One successor, or two: for true, then for false.
#define GS_BRANCH 0

// The default, then one successor for each label.
#define GS_SWITCH 1

// No successor.
#define GS_RETURN 2

// No successor, and no lane goes on. It also stands for `OpKill` and the like.
#define GS_UNREACHABLE 3

// A block has a wave operation or a derivative, which the same lanes must still run together.
#define GS_CONVERGENT 1

// A block has a barrier. It is convergent, and stays out of continue constructs.
#define GS_BARRIER 2

// A value is a phi.
#define GS_PHI 1

// No phi of a value's type may be added, as for a resource handle or a logical pointer. It counts for the whole type.
#define GS_FORBIDS_PHI 2

// Running a value's instruction again, later and with other lanes, gives the same value.
#define GS_CAN_COPY 4

// Each construct gets one exit and a merge of its own, and the function one return.
#define GS_SINGLE_EXIT 1

// Each merge block gets a predecessor.
#define GS_REACHABLE_MERGES 2

// Selectors are 32-bit integers even where a bool would do, and no select sets them.
#define GS_CONSTANT_SELECTORS 4

// How a call has ended.
typedef enum GsStatus {
  // The result has blocks.
  GsStatus_Ok,
  // The input breaks a rule of this header, or of SSA form.
  GsStatus_Malformed,
  // The function is past one of the options' limits.
  GsStatus_PastLimit,
  // A value whose type forbids a phi would need one.
  GsStatus_NeedsPhi,
  // The library has a fault.
  GsStatus_InternalError,
} GsStatus;

// What an instruction of the output does.
typedef enum GsOperation {
  // A phi, of the input or added. An operand may be defined in a later block.
  GsOperation_Phi,
  // What the instruction `original` does, with these operands.
  GsOperation_Copy,
  // The second operand if the first is true, and else the third.
  GsOperation_Select,
  // Whether its two operands, which are integers, are equal.
  GsOperation_Equal,
} GsOperation;

// What the id of an operand means.
typedef enum GsOperandKind {
  // There is no operand.
  GsOperandKind_None,
  // It is the index of a value of the input.
  GsOperandKind_Input,
  // It names the result of an added instruction or phi.
  GsOperandKind_Added,
  // It is a constant of the bool type, 0 or 1.
  GsOperandKind_Bool,
  // It is a constant of the integer type.
  GsOperandKind_Integer,
  // It is a type. Any value of that will do, since no lane reads it.
  GsOperandKind_Undefined,
} GsOperandKind;

// What a terminator of the output does.
typedef enum GsExitKind {
  // It goes to its one target.
  GsExitKind_Branch,
  // It goes to the first target if the operand is true, and else to the second.
  GsExitKind_IfTrue,
  // It goes to the first target if `operand - first`, wrapping and unsigned, is less than `count`.
  GsExitKind_IfInRange,
  // It goes to the target after the first whose label equals the operand, and else to the first.
  GsExitKind_Switch,
  // It returns the operand, if there is one.
  GsExitKind_Return,
  // No lane goes on. If the block has a body, write that block's own terminator.
  GsExitKind_Unreachable,
} GsExitKind;

// A value of the output.
typedef struct GsOperand {
  // What `id` means.
  enum GsOperandKind kind;
  // An index, a constant or a type.
  uint32_t id;
} GsOperand;

// A phi, or an added instruction.
typedef struct GsInstruction {
  // What it does.
  enum GsOperation operation;
  // The value that it defines. A phi of the input may now be in an added block.
  struct GsOperand result;
  // The type of that value.
  uint32_t type_id;
  // For a copy, the value of the input. Otherwise `GS_NONE`.
  uint32_t original;
  // What it reads.
  const struct GsOperand *operands;
  // How many `operands` there are.
  size_t operand_count;
  // For a phi, the label that each operand comes from.
  const uint32_t *predecessors;
} GsInstruction;

// A value that the body of one block must no longer read.
typedef struct GsReplacement {
  // The value of the input.
  uint32_t from;
  // What takes its place.
  struct GsOperand to;
} GsReplacement;

// A terminator of the output.
typedef struct GsExit {
  // What it does.
  enum GsExitKind kind;
  // What it tests or returns.
  struct GsOperand operand;
  // The start of a range.
  uint32_t first;
  // The length of a range.
  uint32_t count;
  // Labels of blocks. A switch has its cases in the order that SPIR-V's fallthrough needs.
  const uint32_t *targets;
  // How many `targets` there are.
  size_t target_count;
  // For a switch, the value of the input for each target after the first.
  const uint32_t *labels;
} GsExit;

// A block of the output. Its fields are in the order in which to write them.
typedef struct GsNewBlock {
  // All its phis, and then copies of values that cannot come through a phi. Write no other phi.
  const struct GsInstruction *prologue;
  // How many instructions the `prologue` has.
  size_t prologue_count;
  // The block of the input whose instructions go here, without its phis and its terminator, or `GS_NONE`.
  uint32_t body;
  // What those instructions must read in place of a value. All other operands here are already replaced.
  const struct GsReplacement *replacements;
  // How many `replacements` there are.
  size_t replacement_count;
  // Selects and comparisons that compute arguments for the next block.
  const struct GsInstruction *epilogue;
  // How many instructions the `epilogue` has.
  size_t epilogue_count;
  // The label of the merge block, or `GS_NONE` if it heads no construct.
  uint32_t merge;
  // The label of the continue target, or `GS_NONE` if it heads no loop.
  uint32_t continue_target;
  // The selection control or the loop control.
  uint32_t hint;
  // How many times to unroll the loop, or 0.
  uint32_t unroll_count;
  // Its terminator.
  struct GsExit exit;
} GsNewBlock;

// A structured function, or an error.
typedef struct GsResult {
  // Which of the two it is.
  enum GsStatus status;
  // Says what is wrong. It is never null.
  const char *message;
  // The block of the input that is at fault, or `GS_NONE`.
  uint32_t block;
  // The value of the input that is at fault, or `GS_NONE`.
  uint32_t value;
  // In an order that SPIR-V accepts. A block's label is its index here.
  const struct GsNewBlock *blocks;
  // How many `blocks` there are.
  size_t block_count;
  // Each added value has an id below this.
  size_t added_count;
} GsResult;

// A block of the input.
typedef struct GsBlock {
  // `GS_BRANCH`, `GS_SWITCH`, `GS_RETURN` or `GS_UNREACHABLE`.
  uint32_t terminator;
  // The value that the terminator tests or returns. It is ignored if there is none.
  uint32_t operand;
  // Blocks, in the terminator's order.
  const uint32_t *successors;
  // How many `successors` there are.
  size_t successor_count;
  // For a switch, the constant value for each successor after the first.
  const uint32_t *labels;
  // 0, `GS_CONVERGENT` or `GS_BARRIER`.
  uint32_t convergence;
  // SPIR-V's selection control for the terminator: 0, 1 to flatten, or 2 not to.
  uint32_t branch_hint;
  // SPIR-V's loop control for the loop that the block heads: 0, 1 to unroll, or 2 not to.
  uint32_t loop_hint;
  // How many times to unroll that loop if it has no hint, or 0.
  uint32_t unroll_count;
} GsBlock;

// An argument, a constant or an instruction.
typedef struct GsValue {
  // Its type.
  uint32_t type_id;
  // The block that holds it, or `GS_NONE` for an argument or a constant.
  uint32_t block;
  // Any of `GS_PHI`, `GS_FORBIDS_PHI` and `GS_CAN_COPY`.
  uint32_t flags;
  // The values that it reads.
  const uint32_t *operands;
  // How many `operands` there are.
  size_t operand_count;
  // For a phi, the block that each operand comes from.
  const uint32_t *predecessors;
} GsValue;

// The innermost loop around the block that defines a convergence token grows to hold the block that uses it.
typedef struct GsTokenUse {
  // The block that defines the token. It must dominate the other.
  uint32_t defined;
  // The block that uses it.
  uint32_t used;
} GsTokenUse;

// A function in SSA form. Blocks and values are named by their indices, and types by any numbers.
typedef struct GsFunction {
  // The first is the entry, and no block may branch to it.
  const struct GsBlock *blocks;
  // How many `blocks` there are.
  size_t block_count;
  // Arguments, constants and instructions, also those without a result. Terminators are not among them.
  const struct GsValue *values;
  // How many `values` there are.
  size_t value_count;
  // These keep an operation in the loop that its author wrote it in, even if it is on no cycle.
  const struct GsTokenUse *token_uses;
  // How many `token_uses` there are.
  size_t token_use_count;
  // The type of a condition.
  uint32_t bool_type;
  // The type of a 32-bit integer.
  uint32_t integer_type;
  // `GS_NONE` if the function returns nothing.
  uint32_t return_type;
} GsFunction;

// With all fields 0, the result follows SPIR-V's own rules and limits.
typedef struct GsOptions {
  // Any of `GS_SINGLE_EXIT`, `GS_REACHABLE_MERGES` and `GS_CONSTANT_SELECTORS`.
  uint32_t rules;
  // How deep constructs may nest. 0 stands for 1,023.
  size_t max_nesting;
  // How many labels a switch may have. 0 stands for 16,383.
  size_t max_cases;
  // How many operands added phis may have, or 32 for each value and edge if that is more. 0 stands for 100,000.
  size_t max_phi_operands;
} GsOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Structurizes a function. `options` may be null, for the defaults.
//
// The result is never null: its `status` says whether it has blocks or an error. It holds no pointer into the input,
// and belongs to the caller, who passes it to `gpu_structurize_free`. Any number of threads may call this at once.
//
// # Safety
// Each pointer that is not null, here and in the function, points to as many items as its count says.
struct GsResult *gpu_structurize(const struct GsFunction *function, const struct GsOptions *options);

// Frees a result, and all that it points to. It does nothing for null.
//
// # Safety
// `result` is null, or came from `gpu_structurize` and has not been freed.
void gpu_structurize_free(struct GsResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPU_STRUCTURIZE_H */
