"""Looking names up where extensions add members to any type, and receivers may be implicit: Kotlin and C#.

A name's form, after its `/`, says what it may be: a number for a call, `*` for a reference to a function,
`<` for a type (`<2` with two parameters), `?` for anything, and none for a value.
"""
