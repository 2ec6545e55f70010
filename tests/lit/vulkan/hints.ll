; Forced hints reach SPIR-V by both routes.
; REQUIRES: llvm22
; RUN: %opt -passes='gpu-structurize<form=strict;branch=flatten;loop=unroll>' %s \
; RUN:   | llc -O0 | FileCheck %s -DLOOP=Unroll -DBRANCH=Flatten
; RUN: %opt -passes='gpu-structurize<form=strict;branch=dont-flatten;loop=dont-unroll>' %s \
; RUN:   | llc -O0 | FileCheck %s -DLOOP=DontUnroll -DBRANCH=DontFlatten
; RUN: %opt -passes='gpu-structurize<form=spv;branch=flatten;loop=unroll>' %s \
; RUN:   | llc -O0 -start-after=spirv-structurizer | FileCheck %s -DLOOP=Unroll -DBRANCH=Flatten
; RUN: %opt -passes='gpu-structurize<form=spv;branch=dont-flatten;loop=dont-unroll>' %s \
; RUN:   | llc -O0 -start-after=spirv-structurizer | FileCheck %s -DLOOP=DontUnroll -DBRANCH=DontFlatten
target triple = "spirv1.6-unknown-vulkan1.3-compute"

; CHECK: OpLoopMerge {{.*}} [[LOOP]]{{$}}
; CHECK: OpSelectionMerge {{.*}} [[BRANCH]]{{$}}
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
entry:
  %n = call i32 @llvm.spv.thread.id(i32 0)
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %third = icmp eq i32 %i, 3
  br i1 %third, label %skip, label %join
skip:
  br label %join
join:
  %step = phi i32 [ 2, %skip ], [ 1, %body ]
  br label %latch
latch:
  %j = add i32 %i, %step
  br label %head
done:
  ret void
}
