//! Shortens the programs' start, where that is known to work.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting =
        |name: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    // A static build chooses for itself, with `-C relocation-model`.
    if setting("OS") == "linux"
        && setting("ENV") == "gnu"
        && !setting("FEATURE").contains("crt-static")
    {
        // One shared library less to load.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
        // To relocate its tables takes a fifth of the hook's run. `brief` reads from the network, so it keeps a random address.
        println!("cargo::rustc-link-arg-bin=brief-hook=-no-pie");
    }
}
