; Users of a pointer returned by a promoted function.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 9)

; CHECK-NOT: {{undef|poison}}
; CHECK: call ptr @pick(i8 1)
; CHECK-NOT: {{undef|poison}}
@a = global i32 9
define ptr @pick(i1 %b) {
  %p = select i1 %b, ptr @a, ptr null
  ret ptr %p
}
define i32 @main() {
  %p = call ptr @pick(i1 true)
  %c = bitcast ptr %p to ptr
  %i = ptrtoint ptr %c to i64
  %q = inttoptr i64 %i to ptr
  %r = load i32, ptr %q
  ret i32 %r
}
