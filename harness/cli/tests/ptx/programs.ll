%record = type { i8, i32, <2 x i16>, i1 }

@tile = internal addrspace(3) global [32 x i32] undef
@table = internal addrspace(4) constant [4 x i16] [i16 1, i16 -2, i16 300, i16 4]
@counter = addrspace(1) global i32 7
@pointer = addrspace(1) constant ptr addrspacecast (ptr addrspace(1) @counter to ptr)

declare signext i8 @outside(i8 signext, %record, half, i128)
declare i32 @variadic(i32, ...)

define i32 @load_byte(ptr %p) {
  %byte = load i8, ptr %p
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define internal i32 @"odd.name"(i32 %a) {
  ret i32 %a
}

define i32 @least(i32 %a, i32 %b) {
  %x = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  ret i32 %x
}

define signext i8 @narrow(i8 %a) {
  %x = add i8 %a, 1
  ret i8 %x
}

define ptx_kernel void @rotate(ptr %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %height = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %plane = mul i32 %z, %height
  %row = add i32 %plane, %y
  %start = mul i32 %row, %width
  %id = add i32 %start, %x
  %from = getelementptr i32, ptr %in, i32 %id
  %value = load i32, ptr %from
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %value, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %flipped = xor i32 %id, 1
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %flipped
  %theirs = load i32, ptr addrspace(3) %other
  %sum = add i32 %theirs, %block
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

define ptx_kernel void @count(i8 %step, ptr byval(%record) %record, ptr %bytes) {
  %field = getelementptr %record, ptr %record, i32 0, i32 1
  %amount = load i32, ptr %field
  %p = load ptr, ptr addrspace(1) @pointer
  atomicrmw add ptr %p, i32 %amount monotonic
  atomicrmw umax ptr %bytes, i8 %step monotonic
  ret void
}

define internal i32 @through(ptr %p, i32 %depth) noinline {
  %done = icmp eq i32 %depth, 0
  br i1 %done, label %read, label %again
again:
  %less = sub i32 %depth, 1
  %inner = call i32 @through(ptr %p, i32 %less)
  %more = add i32 %inner, 3
  ret i32 %more
read:
  %x = load i32, ptr %p
  ret i32 %x
}

define i32 @spaces(i32 %a, i2 %index, ptr addrspace(3) %shared, ptr addrspace(5) %local) {
  %slot = alloca i32
  store i32 %a, ptr %slot
  %depth = zext i2 %index to i32
  %x = call i32 @through(ptr %slot, i32 %depth)
  %generic = addrspacecast ptr addrspace(3) %shared to ptr
  %y = call i32 @through(ptr %generic, i32 0)
  %entry = getelementptr i16, ptr addrspace(4) @table, i32 %depth
  %z = load i16, ptr addrspace(4) %entry
  store i16 %z, ptr addrspace(5) %local
  %sum = add i32 %x, %y
  ret i32 %sum
}

define %record @calls(i8 %a, %record %record, half %h, i128 %wide, ptr %function) {
  %x = call i8 @outside(i8 signext %a, %record %record, half %h, i128 %wide)
  %y = call i32 (i32, ...) @variadic(i32 1, i8 %x, double 1.5)
  %z = call i32 %function(i32 %y)
  %result = insertvalue %record %record, i32 %z, 1
  ret %record %result
}
