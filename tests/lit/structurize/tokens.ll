; A call with the loop's token stays in the loop. Its block is split before the call with the function's.
; REQUIRES: llvm17
; RUN: %opt -passes='gpu-structurize,verify<gpu-structure>,print<gpu-structure>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --strict-whitespace

declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare void @wave() convergent
declare i1 @test()

; CHECK: {{^}}  loop, merge %exit.after,
; CHECK: {{^     *}}%exit{{$}}
; CHECK: {{^}}  %exit.after
define void @f() convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %round = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  %c = call i1 @test()
  br i1 %c, label %exit, label %head
exit:
  call void @wave() [ "convergencectrl"(token %round) ]
  call void @wave() [ "convergencectrl"(token %all) ]
  ret void
}
