#!/usr/bin/env bash
# Prints a function with seven selects of two handles. A chain of further selects joins those and 50 others into one family.
handle=%dx.types.Handle
echo "$handle = type { ptr }"
echo "declare $handle @dx.op.createHandle(i32, i8, i32, i32, i1)"
echo "declare void @take_one($handle)"
echo "declare void @take_seven($handle, $handle, $handle, $handle, $handle, $handle, $handle)"
echo 'define void @main(i1 %first, i1 %rest, i32 %which) {'
for i in {0..63}; do
  echo "%h$i = call $handle @dx.op.createHandle(i32 57, i8 1, i32 $i, i32 0, i1 false)"
done
condition=%first arguments='' last=%h63
for i in {0..6}; do
  echo "%c$i = select i1 $condition, $handle %h$((2 * i)), $handle %h$((2 * i + 1))"
  condition=%rest arguments+="${arguments:+, }$handle %c$i"
done
echo "call void @take_seven($arguments)"
i=0
for other in %c{0..6} %h{14..62}; do
  echo "%is$i = icmp eq i32 %which, $i"
  echo "%any$i = select i1 %is$i, $handle $other, $handle $last"
  last=%any$((i++))
done
echo "call void @take_one($handle $last)"
echo 'ret void }'
