; A function without a choice needs nothing, and nested statements need only their merges declared.
; RUN: %opt -passes='function(require<domtree>,gpu-structurize)' -debug-pass-manager -S %s 2>&1 | FileCheck %s

; CHECK:     Running pass: gpu-structurize on straight
; CHECK-NOT: Invalidating
; CHECK:     Running pass: gpu-structurize on nested
; CHECK:     Invalidating analysis: DominatorTreeAnalysis on nested

; CHECK-LABEL: define void @straight
; CHECK-NOT:   !gpu
define void @straight() {
entry:
  br label %next
next:
  ret void
}

; CHECK-LABEL: define i32 @nested
; CHECK-NEXT:  entry:
; CHECK-NEXT:    br label %head
; CHECK:       head:
; CHECK-NEXT:    %i = phi
; CHECK-NEXT:    %more = icmp
; CHECK-NEXT:    br i1 %more, label %body, label %done, !gpu.loop.merge [[LOOP:![0-9]+]]
; CHECK:       body:
; CHECK-NEXT:    br i1 %c, label %then, label %join, !gpu.selection.merge [[IF:![0-9]+]]
; CHECK:       join:
; CHECK-NEXT:    br label %latch, !gpu.label [[JOIN:![0-9]+]]
; CHECK:         br label %head, !gpu.label [[LATCH:![0-9]+]]
; CHECK:         ret i32 %i, !gpu.label [[DONE:![0-9]+]]
; CHECK:       [[LOOP]] = !{i32 [[#D:]], i32 [[#L:]], !"none"}
; CHECK:       [[IF]] = !{i32 [[#J:]], !"none"}
; CHECK:       [[JOIN]] = !{i32 [[#J]]}
; CHECK:       [[LATCH]] = !{i32 [[#L]]}
; CHECK:       [[DONE]] = !{i32 [[#D]]}
define i32 @nested(i1 %c, i32 %n) noinline optnone {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  br label %latch
latch:
  %j = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}
