; RUN: %opt -passes='gpu-structurize<only=irreducible>' -S %s | FileCheck %s --check-prefixes=CHECK,WHOLE
; RUN: %opt -passes='gpu-structurize<form=strict;only=cycles>' -S %s | FileCheck %s --check-prefixes=CHECK,REGION
; RUN: %opt -passes=gpu-legalize -S %s | FileCheck %s --check-prefixes=CHECK,REGION
; RUN: %opt -O0 -S %s | FileCheck %s --check-prefixes=CHECK,REGION
; RUN: %opt -O0 -mtriple=x86_64-unknown-linux-gnu -S %s | FileCheck %s --check-prefix=HOST
; HOST-NOT: !gpu.

target triple = "amdgcn-amd-amdhsa"

declare i32 @work(i32)

; CHECK-LABEL: @reducible(
; CHECK-NOT:   !gpu.
; CHECK:       switch i32 %n
; CHECK-NOT:   !gpu.
define void @reducible(i32 %n, i1 %c) {
entry:
  switch i32 %n, label %done [ i32 1, label %loop ]
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; The cycle is in one arm of a branch, in a loop with two exits. Only `%start` to `%after` need change.
; CHECK-LABEL: @inside_a_loop(
; WHOLE:       {{^}}outer:
; WHOLE:         !gpu.loop.merge
; WHOLE:       {{^}}start:
; WHOLE:         switch i32 %n
; REGION:      {{^}}outer:
; REGION-NEXT:   %i = phi i32 [ 0, %entry ], [ %x, %latch ]
; REGION-NEXT:   br i1 %c, label %start, label %early{{$}}
; REGION-NOT:    switch
; REGION:        !gpu.loop.merge
; REGION:      {{^}}after.region:
; REGION:      {{^}}after:
; REGION:        br i1 %d, label %latch, label %late{{$}}
; REGION:      {{^}}latch:
; REGION-NEXT:   br label %outer{{$}}
; REGION:        ret i32 %i{{$}}
; REGION:        ret i32 %x{{$}}
define i32 @inside_a_loop(i32 %n, i1 %c, i1 %d) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %x, %latch ]
  br i1 %c, label %start, label %early
start:
  switch i32 %n, label %ping [ i32 1, label %pong ]
ping:
  %a = call i32 @work(i32 %i)
  br i1 %c, label %pong, label %after
pong:
  %b = call i32 @work(i32 1)
  br i1 %d, label %ping, label %after
after:
  %x = phi i32 [ %a, %ping ], [ %b, %pong ]
  br i1 %d, label %latch, label %late
latch:
  br label %outer
early:
  ret i32 %i
late:
  ret i32 %x
}
