//! Reads a value in which each float is a string.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;
use core::str::FromStr;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};

/// A deserializer, or any of the things that it hands on, which passes all else through.
pub(super) struct FromText<T>(pub T);

/// Parses a float.
struct Float<F>(PhantomData<F>);

impl<F: FromStr> Visitor<'_> for Float<F> {
    type Value = F;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a float, as a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<F, E> {
        text.parse()
            .map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}

macro_rules! ask {
    ($($method:ident($($name:ident: $argument:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $argument,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.0.$method($($name,)* FromText(visitor))
        }
    )*};
}

type Name = &'static str;
type Names = &'static [Name];

impl<'de, D: Deserializer<'de>> Deserializer<'de> for FromText<D> {
    type Error = D::Error;

    ask! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_bytes() deserialize_byte_buf() deserialize_option() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple(len: usize) deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: Names) deserialize_enum(name: Name, variants: Names)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_f32(self.0.deserialize_str(Float(PhantomData))?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_f64(self.0.deserialize_str(Float(PhantomData))?)
    }
}

macro_rules! pass {
    ($($method:ident($($name:ident: $argument:ty)?))*) => {$(
        fn $method<E: Error>(self, $($name: $argument)?) -> Result<V::Value, E> {
            self.0.$method($($name)?)
        }
    )*};
}

macro_rules! wrap {
    ($($method:ident($access:ident))*) => {$(
        fn $method<A: $access<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
            self.0.$method(FromText(inner))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for FromText<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    // serde hands each narrower or owned value on to one of these.
    pass! {
        visit_bool(v: bool) visit_i64(v: i64) visit_i128(v: i128) visit_u64(v: u64) visit_u128(v: u128)
        visit_f64(v: f64) visit_char(v: char) visit_str(v: &str) visit_borrowed_str(v: &'de str)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_none() visit_unit()
    }

    wrap! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}

impl<'de, T: DeserializeSeed<'de>> DeserializeSeed<'de> for FromText<T> {
    type Value = T::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T::Value, D::Error> {
        self.0.deserialize(FromText(from))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for FromText<A> {
    type Error = A::Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, A::Error> {
        self.0.next_element_seed(FromText(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for FromText<A> {
    type Error = A::Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, A::Error> {
        self.0.next_key_seed(FromText(seed))
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.0.next_value_seed(FromText(seed))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for FromText<A> {
    type Error = A::Error;
    type Variant = FromText<A::Variant>;

    fn variant_seed<T: DeserializeSeed<'de>>(
        self,
        seed: T,
    ) -> Result<(T::Value, Self::Variant), A::Error> {
        let (name, variant) = self.0.variant_seed(seed)?;
        Ok((name, FromText(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for FromText<A> {
    type Error = A::Error;

    ask! { tuple_variant(len: usize) struct_variant(fields: Names) }

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, A::Error> {
        self.0.newtype_variant_seed(FromText(seed))
    }
}
