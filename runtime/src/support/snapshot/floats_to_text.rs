//! Writes a value with each float in it as a string, such as `"1.5"` or `"inf"`.

use core::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

/// A value, a serializer or one of its compounds, which passes all else on.
pub(super) struct ToText<T>(pub T);

impl<T: Serialize + ?Sized> Serialize for ToText<&T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(ToText(to))
    }
}

macro_rules! pass {
    ($($method:ident($($name:ident: $argument:ty),*))*) => {$(
        fn $method(self, $($name: $argument),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($name),*)
        }
    )*};
}

macro_rules! wrap {
    ($($method:ident($($name:ident: $argument:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($name: $argument,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($name,)* &ToText(value))
        }
    )*};
}

macro_rules! open {
    ($($method:ident($($name:ident: $argument:ty),*) -> $compound:ident)*) => {$(
        type $compound = ToText<S::$compound>;

        fn $method(self, $($name: $argument),*) -> Result<Self::$compound, S::Error> {
            self.0.$method($($name),*).map(ToText)
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer> Serializer for ToText<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    pass! {
        serialize_bool(v: bool) serialize_char(v: char) serialize_str(v: &str) serialize_bytes(v: &[u8])
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64)
        serialize_i128(v: i128) serialize_u128(v: u128) serialize_none() serialize_unit()
        serialize_unit_struct(name: Name) serialize_unit_variant(name: Name, at: u32, variant: Name)
    }

    wrap! {
        serialize_some() serialize_newtype_struct(name: Name)
        serialize_newtype_variant(name: Name, at: u32, variant: Name)
    }

    open! {
        serialize_seq(len: Option<usize>) -> SerializeSeq
        serialize_tuple(len: usize) -> SerializeTuple
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct
        serialize_tuple_variant(name: Name, at: u32, variant: Name, len: usize) -> SerializeTupleVariant
        serialize_map(len: Option<usize>) -> SerializeMap
        serialize_struct(name: Name, len: usize) -> SerializeStruct
        serialize_struct_variant(name: Name, at: u32, variant: Name, len: usize) -> SerializeStructVariant
    }

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        self.0.collect_str(&format_args!("{value:?}"))
    }

    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        self.0.collect_str(&format_args!("{value:?}"))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.collect_str(value)
    }
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident($($name:ident: $key:ty)?))* })*) => {$(
        impl<S: ser::$compound> ser::$compound for ToText<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: $key,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($name,)? &ToText(value))
            })*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(key: Name) }
    SerializeStructVariant { serialize_field(key: Name) }
}
