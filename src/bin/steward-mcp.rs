// An instance serves one request at a time, so more threads would only slow its start.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_runtime::Error> {
    steward::serve_mcp().await
}

// Reading a large recipe library is mostly small allocations, which the system's allocator makes slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
