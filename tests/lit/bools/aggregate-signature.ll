; Struct holding a bool in a signature.
; RUN: %opt -passes='gpu-promote-bools,verify<gpu-bools>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: (%lli %t.ll && exit 1 || test $? = 7)

; CHECK: define { i8, i32 } @id({ i8, i32 } %s)
define { i1, i32 } @id({ i1, i32 } %s) {
  ret { i1, i32 } %s
}
define i32 @main() {
  %s = call { i1, i32 } @id({ i1, i32 } { i1 true, i32 7 })
  %r = extractvalue { i1, i32 } %s, 1
  ret i32 %r
}
