//! Looks through a value for what some formats cannot write.

use core::fmt::{Display, Error};

use serde::ser::{self, Serialize, Serializer};

/// A serializer that writes nothing.
#[derive(Default)]
pub(super) struct Findings {
    /// The whole value is `None`.
    pub is_none: bool,
    /// It holds an infinite float or a NaN.
    pub has_non_finite: bool,
    is_inside: bool,
}

macro_rules! ignore {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

macro_rules! open {
    ($($method:ident($($argument:ty),*) -> $compound:ident)*) => {$(
        type $compound = Self;

        fn $method(self, $(_: $argument),*) -> Result<Self, Error> {
            self.is_inside = true;
            Ok(self)
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Findings {
    type Ok = ();
    type Error = Error;

    ignore! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_unit() serialize_unit_struct(Name) serialize_unit_variant(Name, u32, Name)
    }

    open! {
        serialize_seq(Option<usize>) -> SerializeSeq
        serialize_tuple(usize) -> SerializeTuple
        serialize_tuple_struct(Name, usize) -> SerializeTupleStruct
        serialize_tuple_variant(Name, u32, Name, usize) -> SerializeTupleVariant
        serialize_map(Option<usize>) -> SerializeMap
        serialize_struct(Name, usize) -> SerializeStruct
        serialize_struct_variant(Name, u32, Name, usize) -> SerializeStructVariant
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.has_non_finite |= !value.is_finite();
        Ok(())
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.is_none |= !self.is_inside;
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        self.is_inside = true;
        value.serialize(self)
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<(), Error> {
        Ok(())
    }
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ty)?))* })*) => {$(
        impl ser::$compound for &mut Findings {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<(), Error> {
                value.serialize(&mut **self)
            })*

            fn end(self) -> Result<(), Error> {
                Ok(())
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
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
