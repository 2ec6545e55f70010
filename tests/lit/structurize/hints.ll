; RUN: %opt -passes='gpu-structurize,print<gpu-structure>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='gpu-structurize,gpu-structurize<branch=flatten;loop=dont-unroll>,print<gpu-structure>' \
; RUN:   -disable-output %s 2>&1 | FileCheck %s --check-prefix=FORCED

; CHECK: selection, merge %second, dont_flatten{{$}}
; CHECK: selection, merge %third, flatten{{$}}
; CHECK: selection, merge %before{{$}}
; CHECK: loop, merge %between, continue %full, unroll{{$}}
; CHECK: loop, merge %done, continue %never, dont_unroll{{$}}

; FORCED-COUNT-3: selection, {{.*}}, flatten{{$}}
; FORCED-COUNT-2: loop, {{.*}}, dont_unroll{{$}}
define void @f(i1 %c) {
first:
  br i1 %c, label %a, label %second, !dx.controlflow.hints !0
a:
  br label %second
second:
  br i1 %c, label %b, label %third, !hlsl.controlflow.hint !1
b:
  br label %third
third:
  br i1 %c, label %d, label %before
d:
  br label %before
before:
  br label %full
full:
  br i1 %c, label %full, label %between, !llvm.loop !2
between:
  br label %never
never:
  br i1 %c, label %never, label %done, !llvm.loop !3
done:
  ret void
}

!0 = distinct !{!0, !"dx.controlflow.hints", i32 1}
!1 = !{!"hlsl.controlflow.hint", i32 2}
!2 = distinct !{!2, !{!"llvm.loop.unroll.full"}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}}
