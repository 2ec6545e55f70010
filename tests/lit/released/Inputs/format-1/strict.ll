declare i1 @test(i32)

define i32 @search() {
entry:
  br label %row

row:
  %more.rows = call i1 @test(i32 0)
  br label %row.body, !gpu.loop.merge !0

row.body:
  br i1 %more.rows, label %cell, label %miss, !gpu.selection.merge !1, !gpu.added !2, !hlsl.controlflow.hint !3

cell:
  %found = call i1 @test(i32 1)
  br label %cell.body, !gpu.loop.merge !4

cell.body:
  br i1 %found, label %hit, label %next.cell, !gpu.selection.merge !5, !gpu.added !2, !hlsl.controlflow.hint !3

hit:
  br label %cell.guard

next.cell:
  %more.cells = call i1 @test(i32 2)
  %goal = select i1 %more.cells, i32 2, i32 5
  br label %cell.guard

cell.guard:
  %goal1 = phi i32 [ 7, %hit ], [ %goal, %next.cell ]
  %take = icmp eq i32 %goal1, 2
  br i1 %take, label %cell.latch, label %next.row.guard, !gpu.label !6, !gpu.added !2

cell.latch:
  br label %cell, !llvm.loop !7, !gpu.label !9, !gpu.added !2

next.row.guard:
  %take4 = icmp eq i32 %goal1, 5
  br i1 %take4, label %next.row, label %next.row.merge, !gpu.selection.merge !10, !gpu.label !11, !gpu.added !2, !hlsl.controlflow.hint !3

next.row:
  br label %next.row.merge

next.row.merge:
  %goal2 = phi i32 [ 7, %next.row.guard ], [ 1, %next.row ]
  br label %row.guard, !gpu.label !12, !gpu.added !2

miss:
  br label %row.guard

row.guard:
  %result = phi i32 [ 1, %next.row.merge ], [ 0, %miss ]
  %goal3 = phi i32 [ %goal2, %next.row.merge ], [ 7, %miss ]
  %take5 = icmp eq i32 %goal3, 1
  br i1 %take5, label %row.latch, label %done, !gpu.label !13, !gpu.added !2

row.latch:
  br label %row, !llvm.loop !14, !gpu.label !15, !gpu.added !2

done:
  ret i32 %result, !gpu.label !16
}

!0 = !{i32 0, i32 1, !"unroll"}
!1 = !{i32 2, !"flatten"}
!2 = !{}
!3 = !{!"hlsl.controlflow.hint", i32 2}
!4 = !{i32 3, i32 4, !"unroll"}
!5 = !{i32 5, !"flatten"}
!6 = !{i32 5}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.unroll.full"}
!9 = !{i32 4}
!10 = !{i32 6, !"flatten"}
!11 = !{i32 3}
!12 = !{i32 6}
!13 = !{i32 2}
!14 = distinct !{!14, !8}
!15 = !{i32 1}
!16 = !{i32 0}
