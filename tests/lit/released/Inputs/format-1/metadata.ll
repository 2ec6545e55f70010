declare i1 @test(i32)

define i32 @search() {
entry:
  br label %row

row:
  %more.rows = call i1 @test(i32 0)
  br label %row.body, !gpu.loop.merge !0

row.body:
  br i1 %more.rows, label %cell, label %miss, !gpu.selection.merge !1, !gpu.added !2

miss:
  br label %done

cell:
  %found = call i1 @test(i32 1)
  br i1 %found, label %hit, label %next.cell, !gpu.loop.merge !3, !gpu.label !4

hit:
  br label %row.guard

next.cell:
  %more.cells = call i1 @test(i32 2)
  br i1 %more.cells, label %cell, label %row.guard, !gpu.label !5

row.guard:
  %goal = phi i8 [ 1, %hit ], [ 0, %next.cell ]
  %0 = trunc i8 %goal to i1
  br i1 %0, label %done, label %next.row, !gpu.label !6, !gpu.added !2

next.row:
  br label %row, !gpu.label !7

done:
  %result = phi i32 [ 0, %miss ], [ 1, %row.guard ]
  ret i32 %result, !gpu.label !8
}

!0 = !{i32 0, i32 1, !"none"}
!1 = !{i32 2, !"none"}
!2 = !{}
!3 = !{i32 3, i32 4, !"none"}
!4 = !{i32 2}
!5 = !{i32 4}
!6 = !{i32 3}
!7 = !{i32 1}
!8 = !{i32 0}
