; Two nested loops. A hit leaves both at once, which SPIR-V does not allow.
declare i1 @test(i32)

define i32 @search() {
entry:
  br label %row

row:
  %more.rows = call i1 @test(i32 0)
  br i1 %more.rows, label %cell, label %miss

cell:
  %found = call i1 @test(i32 1)
  br i1 %found, label %hit, label %next.cell

next.cell:
  %more.cells = call i1 @test(i32 2)
  br i1 %more.cells, label %cell, label %next.row

next.row:
  br label %row

hit:
  br label %done

miss:
  br label %done

done:
  %result = phi i32 [ 1, %hit ], [ 0, %miss ]
  ret i32 %result
}
