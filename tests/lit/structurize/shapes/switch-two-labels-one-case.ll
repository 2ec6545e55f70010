; Two labels share a case.
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-structurize<form=strict>,verify<gpu-structure><form=strict>' -disable-output %s

declare i32 @pick()

define void @switch_two_labels_one_case() {
entry:
  %entry.n = call i32 @pick()
  switch i32 %entry.n, label %other [ i32 0, label %shared i32 1, label %shared ]
shared:
  br label %done
other:
  br label %done
done:
  ret void
}

; CHECK:      structure of @switch_two_labels_one_case:
; CHECK-NEXT:   switch, merge %done
; CHECK-NEXT:     %entry
; CHECK-NEXT:     default
; CHECK-NEXT:       %other
; CHECK-NEXT:     case
; CHECK-NEXT:       %shared
; CHECK-NEXT:   %done
