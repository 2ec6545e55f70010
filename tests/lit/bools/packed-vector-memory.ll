; A bool vector in memory is bit-packed.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 5)
; RUN: not %opt -passes='gpu-promote-bools<vectors=widen>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=WIDEN

; CHECK: store i8 5, ptr %slot
; WIDEN: in function main {{.*}}the size or offset of this access would be wrong
define i32 @main() {
  %slot = alloca i8
  store <8 x i1> <i1 true, i1 false, i1 true, i1 false, i1 false, i1 false, i1 false, i1 false>, ptr %slot, align 1
  %b = load i8, ptr %slot
  %r = zext i8 %b to i32
  ret i32 %r
}
