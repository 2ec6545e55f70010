; A loop with two entries has no place for a token. That matters only in a function with convergent calls.
; REQUIRES: llvm22
; RUN: sed 's/; WAVE//' %s | %opt -passes=gpu-pin-convergence -disable-output 2>&1 | FileCheck %s --check-prefix=WARN
; RUN: %opt -passes=gpu-pin-convergence -S %s 2>&1 | FileCheck %s --implicit-check-not=warning
; WARN: warning: {{.*}}a jump enters the middle of a loop
; CHECK-LABEL: define void @main
; CHECK: call token @llvm.experimental.convergence.loop
target triple = "dxil-pc-shadermodel6.0-compute"

define void @duff(i1 %c) alwaysinline convergent {
  br i1 %c, label %top, label %middle
top:
  ; WAVE %sum = call i32 @llvm.dx.wave.reduce.usum(i32 1)
  br label %middle
middle:
  br i1 %c, label %top, label %done
done:
  ret void
}

define void @main() convergent "hlsl.shader"="compute" {
  call void @duff(i1 false)
  br label %loop
loop:
  %sum = call i32 @llvm.dx.wave.reduce.usum(i32 1)
  %again = icmp eq i32 %sum, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}
