//! `brief hook` as a program of its own, which starts sooner since it is a fraction of the size.

fn main() {
    brief_hooks::main(std::env::args_os().skip(1));
}
