//! What the loader must know of the user's types to refuse an ill-typed edit.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::code::payload_of;
use crate::model::{Cond, Model, Operand, OperandKind, ROOT, Trigger, generated};
use crate::names::unraw;
use crate::reload::{Compiled, Keyed};
use crate::rust::operand;
use crate::rust::user_code::{Asked, states_asked};
use crate::syntax::Constant;
use crate::tokens::Mentions;

/// Whether a type cannot be named outside the machine's own `impl`.
fn is_generic(model: &Model, ty: &TokenStream) -> bool {
    let mentions = Mentions::of(ty);
    let of_events = model.events.iter().flat_map(|it| &it.generics.params);
    let mut params = model.header.generics.params.iter().chain(of_events);
    mentions.has("impl") || mentions.has("Self") || params.any(|it| mentions.has(&it.name))
}

/// Whether a field's type is `Clone` and whether it is `Default`. A generic type is known to be
/// either only where the compiled file needs that.
pub fn of_type(model: &Model, ty: &TokenStream) -> TokenStream {
    if is_generic(model, ty) {
        return quote! { __rt::rules::Traits { clone: false, default: false } };
    }
    quote!({
        use __rt::rules::Lacking as _;
        let __type = __rt::rules::Of::<#ty>::new();
        __rt::rules::Traits { clone: __type.is_clone(), default: __type.is_default() }
    })
}

/// What kind of value an operand has. rustc works that out from a closure that is never called.
pub fn of_operand(model: &Model, compiled: &Compiled<Operand>) -> TokenStream {
    let Some(scope) = typed_scope(model, compiled) else {
        return by_use(model, &compiled.piece);
    };
    let shape = operand::with_reference(model, &compiled.piece, operand::shape);
    quote!(__rt::rules::Shape::of(|| { use __rt::rules::Lacking as _; #scope #shape }))
}

/// Declarations of all that an operand reads, unless that takes a generic type.
fn typed_scope(model: &Model, compiled: &Compiled<Operand>) -> Option<TokenStream> {
    // An exposed function is reached through the machine's type.
    if !model.exposed.is_empty() && !model.header.generics.params.is_empty() {
        return None;
    }
    let mentions = compiled.piece.mentions();
    let params = model
        .header
        .params
        .iter()
        .map(|it| (it.name.clone(), it.ty.clone()));
    let fields = model
        .visible_fields(compiled.state)
        .into_iter()
        .map(|field| {
            let ty = &model[field].ty;
            (model[field].name.ident(), quote!(&mut #ty))
        });
    let all = params.chain(model.clock.step.clone()).chain(fields);
    let (names, types): (Vec<_>, Vec<_>) = all.filter(|(it, _)| mentions.has(&unraw(it))).unzip();
    let mut needed: Vec<&TokenStream> = types.iter().collect();
    let mut payload = None;
    if let Some([pattern, _]) = payload_of(model, compiled) {
        let declared = match model[compiled.payload?].trigger {
            Trigger::Signal(_) => model.signals.as_ref()?,
            _ => model.events.as_ref()?,
        };
        needed.extend(
            declared
                .variants
                .iter()
                .map(|it| &it.payload)
                .chain(&declared.external),
        );
        payload = Some(
            quote!(let #pattern = &__rt::missing::<__rt::Option<_>>() else { __rt::impossible() };),
        );
    }
    let asked = states_asked(|visit| compiled.piece.pieces(visit)).into_iter();
    let asked = asked.filter_map(|asked| match asked {
        Asked::In(state) => {
            let name = generated::is_in(state, Span::call_site());
            Some(quote!(#name = false))
        }
        Asked::Elapsed(state) => {
            let name = generated::elapsed(state, Span::call_site());
            let ty = model
                .clock
                .step
                .as_ref()
                .map_or(quote!(__rt::u32), |(_, ty)| ty.clone());
            Some(quote!(#name: #ty = __rt::missing()))
        }
        // The parameters are among `names`.
        Asked::Parameter(_) => None,
    });
    let scope = quote!(#(let #asked;)* #(let mut #names: #types = __rt::missing();)* #payload);
    (!needed.iter().any(|ty| is_generic(model, ty))).then_some(scope)
}

/// The shape of an operand of a generic type, from the constants that the file compares it with.
fn by_use(model: &Model, operand: &Operand) -> TokenStream {
    let text = operand.text(model);
    let mut open: Vec<&Cond> = model
        .transitions
        .iter()
        .flat_map(|it| it.conditions())
        .collect();
    let truth = OperandKind::Constant(Constant::Bool(true));
    let mut kind = quote!(Other);
    let mut optional = false;
    while let Some(cond) = open.pop() {
        let mut pairs = Vec::new();
        match cond {
            Cond::Compare(sides, _) => {
                pairs = vec![(&sides.0, &sides.2.kind), (&sides.2, &sides.0.kind)]
            }
            Cond::Truth(operand) => pairs.push((operand, &truth)),
            Cond::Named(_, inner) | Cond::Not(inner) => open.push(inner),
            Cond::All(parts) | Cond::Any(parts) => open.extend(parts),
            _ => {}
        }
        for (side, other) in pairs {
            match (&side.kind, other) {
                (OperandKind::Test(inner), _) => open.push(inner),
                (_, OperandKind::Constant(constant)) if side.key(model, ROOT).text == text => {
                    match constant {
                        Constant::Null => optional = true,
                        Constant::Bool(_) => kind = quote!(Bool),
                        Constant::Text(_) => kind = quote!(Text),
                        Constant::Integer(_) | Constant::Float(_) => kind = quote!(Number),
                    }
                }
                _ => {}
            }
        }
    }
    quote!(__rt::rules::Shape { kind: __rt::rules::Kind::#kind, optional: #optional, number: __rt::None })
}
