%dx.types.Handle = type { ptr }
%dx.types.ResourceProperties = type { i32, i32 }

declare %dx.types.Handle @dx.op.createHandleFromHeap(i32, i32, i1, i1)

declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)

declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)

define void @main(i1 %hidden, i32 %layers) {
entry:
  %raw = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 0, i1 false, i1 false)
  %rov = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %raw, %dx.types.ResourceProperties { i32 12299, i32 0 })
  call void @gpu.interlock.begin()
  br i1 %hidden, label %early, label %layer

early:
  br label %return

layer:
  %i = phi i32 [ 0, %entry ], [ %next, %layer ]
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %rov, i32 %i, i32 0, i32 1, i32 0, i32 0, i32 0, i8 1)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %layers
  br i1 %more, label %layer, label %done

done:
  br label %return

return:
  call void @gpu.interlock.end()
  ret void
}

declare void @gpu.interlock.begin() #0

declare void @gpu.interlock.end() #0

attributes #0 = { convergent nounwind }
