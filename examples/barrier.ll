; A ray query whose loop may wait at a barrier. docs/internals/regions.md follows this.
define void @main(i1 %waits) {
entry:
  %query = call i32 @dx.op.allocateRayQuery(i32 178, i32 0)
  call void @dx.op.rayQuery_TraceRayInline(i32 179, i32 %query)
  br label %walk
walk:
  %more = call i1 @dx.op.rayQuery_Proceed.i1(i32 180, i32 %query)
  br i1 %more, label %body, label %done
body:
  br i1 %waits, label %wait, label %walk
wait:
  call void @dx.op.barrier(i32 80, i32 9)
  br label %walk
done:
  ret void
}

declare i32 @dx.op.allocateRayQuery(i32, i32)
declare void @dx.op.rayQuery_TraceRayInline(i32, i32)
declare i1 @dx.op.rayQuery_Proceed.i1(i32, i32)
declare void @dx.op.barrier(i32, i32)
