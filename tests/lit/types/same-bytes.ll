; Floats keep their bits without an integer of their width, and variables keep their layout. An exported signature does
; not depend on whether anything else in the module has 64 bits.
; Older LLVMs cannot read the bytes of a constant of over 64 bits, and there the table is an error.
; REQUIRES: llvm19
; RUN: %opt -passes='gpu-legalize-types<widths=32>,verify<gpu-types><widths=32>' -S %s | %lli
; RUN: sed '/^define i32 @main/,$d' %s | %opt -passes=gpu-legalize-types -S | FileCheck %s
target datalayout = "e-i64:64-i128:128"
%Record = type { i32, <8 x i32> }
@table = internal global [2 x i100] [i100 5, i100 7]

; CHECK: define i64 @twice(i64
define i48 @twice(i48 %a) {
  %sum = add i48 %a, %a
  ret i48 %sum
}

define i32 @main() {
  %slot = alloca %Record
  %lanes = getelementptr %Record, ptr %slot, i32 0, i32 1
  store <8 x i32> <i32 7, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, ptr %lanes
  %at = getelementptr i8, ptr %slot, i32 32
  %seven = load i32, ptr %at
  %second = getelementptr [2 x i100], ptr @table, i32 0, i32 1
  %wide = load i100, ptr %second
  %low = trunc i100 %wide to i32
  %number = uitofp i32 %seven to double
  %bits = bitcast double %number to i64
  %raised = add i64 %bits, 4503599627370496
  %doubled = bitcast i64 %raised to double
  %fourteen = fptoui double %doubled to i32
  %expected = shl i32 %low, 1
  %status = sub i32 %fourteen, %expected
  ret i32 %status
}
