declare i1 @test(i32)

define i32 @search() {
entry:
  br label %row

row:
  %more.rows = call i1 @test(i32 0)
  call void (...) @llvm.spv.loop.merge(ptr blockaddress(@search, %done), ptr blockaddress(@search, %next.row), i32 0)
  br label %row.body, !gpu.loop.merge !0

row.body:
  call void @llvm.spv.selection.merge.p0(ptr blockaddress(@search, %cell), i32 0)
  br i1 %more.rows, label %cell, label %miss, !gpu.selection.merge !1, !gpu.added !2

miss:
  br label %done

cell:
  %found = call i1 @test(i32 1)
  call void (...) @llvm.spv.loop.merge(ptr blockaddress(@search, %row.guard), ptr blockaddress(@search, %next.cell), i32 0)
  br i1 %found, label %hit, label %next.cell, !gpu.loop.merge !3, !gpu.label !4

hit:
  br label %row.guard

next.cell:
  %more.cells = call i1 @test(i32 2)
  br i1 %more.cells, label %cell, label %row.guard, !gpu.label !5

row.guard:
  %goal = phi i32 [ 7, %hit ], [ 5, %next.cell ]
  %take = icmp eq i32 %goal, 5
  br i1 %take, label %next.row, label %done, !gpu.label !6, !gpu.added !2

next.row:
  br label %row, !gpu.label !7

done:
  %result = phi i32 [ 0, %miss ], [ 1, %row.guard ]
  ret i32 %result, !gpu.label !8
}

declare void @llvm.spv.loop.merge(...) #0

declare void @llvm.spv.selection.merge.p0(ptr, i32 immarg) #0

attributes #0 = { nounwind }

!0 = !{i32 0, i32 1, !"none"}
!1 = !{i32 2, !"none"}
!2 = !{}
!3 = !{i32 3, i32 4, !"none"}
!4 = !{i32 2}
!5 = !{i32 4}
!6 = !{i32 3}
!7 = !{i32 1}
!8 = !{i32 0}
