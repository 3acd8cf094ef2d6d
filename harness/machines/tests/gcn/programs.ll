; Data, the stack, calls within the module, indexed registers and divergent control flow.

@text = private addrspace(4) constant [8 x i8] c"a;\22\\\0A\FFz\00"
@table = addrspace(1) constant [2 x ptr addrspace(1)] [
  ptr addrspace(1) @counter, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeros, i64 4)]
@counter = addrspace(1) global i32 5
@zeros = internal addrspace(1) global [4 x i32] zeroinitializer
@elsewhere = external addrspace(1) global i32

define i8 @letter(i3 %index) {
  %wide = zext i3 %index to i64
  %at = getelementptr i8, ptr addrspace(4) @text, i64 %wide
  %letter = load i8, ptr addrspace(4) %at
  ret i8 %letter
}

define amdgpu_kernel void @variables(i1 %which) {
  %index = zext i1 %which to i64
  %entry = getelementptr ptr addrspace(1), ptr addrspace(1) @table, i64 %index
  %pointer = load ptr addrspace(1), ptr addrspace(1) %entry
  %value = load i32, ptr addrspace(1) @elsewhere
  store i32 %value, ptr addrspace(1) %pointer
  ret void
}

define i32 @steps(i8 %count, i32 %start) noinline {
entry:
  %limit = and i8 %count, 7
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %start, %entry ], [ %tripled, %loop ]
  %tripled = mul i32 %value, 3
  %next = add i8 %i, 1
  %again = icmp ult i8 %i, %limit
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %tripled
}

define i32 @by_value(ptr addrspace(5) byval([2 x i32]) %pair) noinline {
  %at = getelementptr i32, ptr addrspace(5) %pair, i32 1
  %second = load i32, ptr addrspace(5) %at
  ret i32 %second
}

define amdgpu_kernel void @calls(ptr addrspace(1) %out, i32 %start) {
  %pair = alloca [2 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.z()
  %count = trunc i32 %id to i8
  %value = call i32 @steps(i8 %count, i32 %start)
  %second = getelementptr i32, ptr addrspace(5) %pair, i32 1
  store i32 %value, ptr addrspace(5) %second
  %copy = call i32 @by_value(ptr addrspace(5) byval([2 x i32]) %pair)
  %sum = add i32 %copy, %group
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %at
  ret void
}

define i32 @indexed(<16 x i32> %vector, i4 %to, i4 %from) {
  %changed = insertelement <16 x i32> %vector, i32 7, i4 %to
  %element = extractelement <16 x i32> %changed, i4 %from
  ret i32 %element
}

; Out of range the result is poison, and llc leaves its upper bits set.
define zeroext i16 @may_be_poison(double %x) {
  %narrow = fptoui double %x to i16
  ret i16 %narrow
}

define i32 @scalar_argument(i32 inreg %a, i32 %b) {
  %difference = sub i32 %a, %b
  ret i32 %difference
}
