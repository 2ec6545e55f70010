; Field address where only an earlier field changes size.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 7)
; RUN: not %opt -passes='gpu-promote-bools<vectors=widen>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=WIDEN

; CHECK: %S = type { i8, i8 }
; WIDEN: in function main {{.*}}the size or offset of this access would be wrong
%S = type { <8 x i1>, i8 }
@s = global %S { <8 x i1> zeroinitializer, i8 7 }
define i32 @main() {
  %p = getelementptr i8, ptr @s, i64 1
  %v = load i8, ptr %p
  %r = zext i8 %v to i32
  ret i32 %r
}
