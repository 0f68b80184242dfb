"""Resources and statuses in, conditions and specs out. Nothing here touches a file, a clock or a signal."""
