; The printer says so when its input has no valid structure, and not when it has.
; RUN: %opt -passes='print<gpu-structure>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='gpu-structurize,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=AFTER --implicit-check-not='not structured'

; CHECK:      structure of @f:
; CHECK-NEXT: not structured: %entry ends in a conditional branch without a selection merge; run gpu-structurize first
; AFTER:      selection, merge %done
define void @f(i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  ret void
}
