; Labels with every value of the top four bits leave no flip of those that makes all large. A fifth bit does.
; REQUIRES: llvm22
; RUN: %opt -passes=gpu-prepare-back-end,gpu-prepare-back-end -S %s | FileCheck %s
; CHECK: [[FLIPPED:%.*]] = xor i32 %i, 134217728
; CHECK-NEXT: switch i32 [[FLIPPED]], label %done [
; CHECK-NEXT: i32 134217735, label %hit
define void @main(i32 %i) {
  switch i32 %i, label %done [ i32 7, label %hit i32 268435456, label %hit i32 536870912, label %hit i32 805306368, label %hit
                               i32 1073741824, label %hit i32 1342177280, label %hit i32 1610612736, label %hit i32 1879048192, label %hit
                               i32 2147483648, label %hit i32 2415919104, label %hit i32 2684354560, label %hit i32 2952790016, label %hit
                               i32 3221225472, label %hit i32 3489660928, label %hit i32 3758096384, label %hit i32 4026531840, label %hit ]
hit:
  br label %done
done:
  ret void
}
