; LLVM's instrumentation knows each pass by its name, in a module pipeline and in a function pipeline.
; RUN: %opt -passes=gpu-structurize -print-after=gpu-structurize -disable-output %s 2>&1 | FileCheck %s --check-prefix=AFTER
; RUN: %opt -passes='function(gpu-structurize)' -print-changed -disable-output %s 2>&1 | FileCheck %s --check-prefix=AFTER
; RUN: %opt -passes=gpu-structurize -debug-pass-manager -disable-output %s 2>&1 | FileCheck %s --check-prefix=RUNNING
; RUN: %opt -passes=gpu-structurize -time-passes -disable-output %s 2>&1 | FileCheck %s --check-prefix=TIME
; RUN: %opt -passes=gpu-structurize -opt-bisect-limit=0 -S %s | FileCheck %s --check-prefix=REQUIRED

; AFTER:    IR Dump After gpu-structurize on f
; RUNNING:  Running pass: gpu-structurize on f
; TIME:     %) gpu-structurize
; REQUIRED: !gpu.selection.merge
define void @f(i1 %c) {
  br i1 %c, label %1, label %2
1:
  br label %2
2:
  ret void
}
