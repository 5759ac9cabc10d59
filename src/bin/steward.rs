fn main() -> std::process::ExitCode {
    steward::run_cli()
}

// Reading a large recipe library is mostly small allocations, which the system's allocator makes
// slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
