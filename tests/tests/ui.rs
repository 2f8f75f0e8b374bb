//! Compile errors, as users see them. `TRYBUILD=overwrite` writes the expected files again.

#[test]
fn errors() {
    trybuild::TestCases::new().compile_fail("ui/*/*.rs");
}
