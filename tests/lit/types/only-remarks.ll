; Where the pass leaves all that it finds, it preserves all analyses.
; RUN: %opt -passes='function(require<domtree>),gpu-legalize-types<no-strict>' -pass-remarks-missed=gpu-legalize-types \
; RUN:   -debug-pass-manager -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=Invalidating
; CHECK: the target has no i128
define void @atomic(ptr %p) {
  store atomic i128 0, ptr %p monotonic, align 16
  ret void
}
