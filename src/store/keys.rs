//! Keys derived from the root secret, and the signed, stateless tokens made with them.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::{aead, hmac, rand::SecureRandom};
use serde::{Serialize, de::DeserializeOwned};

use crate::values::{Error, Result};

/// Joins two root secrets in one value, so that no deployment can keep one and lose the other.
pub const ALSO: &str = ";also:";
/// The same, where the second is not yet the one that signs, and is about to be.
pub const NEXT: &str = ";next:";
const SECRET_CHARS: usize = 32;

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text).ok()
}

/// For text that is long and random, or no secret, and so needs no slow hash.
pub fn digest(text: &str) -> String {
    encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
}

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    ring::rand::SystemRandom::new()
        .fill(&mut bytes)
        .map_err(Error::internal)?;
    Ok(bytes)
}

pub fn random_id() -> Result<String> {
    random::<16>().map(encode)
}

fn cipher(key: &[u8]) -> Result<aead::LessSafeKey> {
    aead::UnboundKey::new(&aead::CHACHA20_POLY1305, key)
        .map(aead::LessSafeKey::new)
        .map_err(Error::internal)
}

/// It opens only for the same `owner`.
pub fn encrypt(key: &[u8], owner: &str, secret: &[u8]) -> Result<String> {
    let nonce = random::<{ aead::NONCE_LEN }>()?;
    let mut sealed = secret.to_vec();
    cipher(key)?
        .seal_in_place_append_tag(
            aead::Nonce::assume_unique_for_key(nonce),
            aead::Aad::from(owner),
            &mut sealed,
        )
        .map_err(Error::internal)?;
    Ok(encode([nonce.as_slice(), &sealed].concat()))
}

pub fn decrypt(key: &[u8], owner: &str, encrypted: &str) -> Result<Vec<u8>> {
    let bytes = decode(encrypted).unwrap_or_default();
    let damaged = || Error::damaged("an encrypted secret");
    let (nonce, sealed) = bytes.split_first_chunk().ok_or_else(damaged)?;
    let nonce = aead::Nonce::assume_unique_for_key(*nonce);
    cipher(key)?
        .open_in_place(nonce, aead::Aad::from(owner), &mut sealed.to_vec())
        .map(|plain| plain.to_vec())
        .map_err(|_| damaged())
}

#[derive(Clone)]
struct Root {
    id: String,
    key: hmac::Key,
}

impl Root {
    fn new(secret: &str) -> Result<Self> {
        if secret.trim().chars().count() < SECRET_CHARS {
            return Err(Error::unavailable(
                "Steward's root secret is shorter than 32 characters. Set a longer one.",
            ));
        }
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret.trim().as_bytes());
        Ok(Self {
            id: encode(hmac::sign(&key, b"key id"))
                .chars()
                .take(4)
                .collect(),
            key,
        })
    }

    /// Each purpose has its own key, so a token of one kind is never taken for another.
    fn derive(&self, purpose: &str) -> hmac::Tag {
        hmac::sign(&self.key, format!("steward/1/{purpose}").as_bytes())
    }

    fn signing(&self, purpose: &str) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.derive(purpose).as_ref())
    }
}

/// The root secret, and the one before it while it is being rotated. Only the current one signs.
#[derive(Clone)]
pub struct Keyring {
    current: Root,
    previous: Option<Root>,
}

impl Keyring {
    /// `secret` may hold a second one after [`ALSO`] or [`NEXT`], which is accepted and signs nothing.
    pub fn new(secret: &str, previous: Option<&str>) -> Result<Self> {
        let (secret, previous) = secret
            .split_once(ALSO)
            .or(secret.split_once(NEXT))
            .map_or((secret, previous), |(first, second)| (first, Some(second)));
        Ok(Self {
            current: Root::new(secret)?,
            previous: previous.map(Root::new).transpose()?,
        })
    }

    pub fn from_environment() -> Result<Self> {
        let secret = crate::net::setting("STEWARD_SECRET").ok_or_else(|| {
            Error::unavailable(
                "Steward has no root secret, so it will serve nobody. Set STEWARD_SECRET.",
            )
        })?;
        Self::new(
            &secret,
            crate::net::setting("STEWARD_SECRET_PREVIOUS").as_deref(),
        )
    }

    fn roots(&self) -> impl Iterator<Item = &Root> {
        [&self.current].into_iter().chain(&self.previous)
    }

    /// The current secret's key for a purpose, and then the previous one's.
    pub(super) fn signing_keys(&self, purpose: &str) -> Vec<hmac::Key> {
        self.roots().map(|root| root.signing(purpose)).collect()
    }

    /// `keyid.signature`.
    pub fn sign(&self, purpose: &str, message: &[u8]) -> String {
        format!(
            "{}.{}",
            self.current.id,
            encode(hmac::sign(&self.current.signing(purpose), message))
        )
    }

    pub fn verifies(&self, purpose: &str, message: &[u8], signature: &str) -> bool {
        let (id, tag) = signature.split_once('.').unwrap_or_default();
        let tag = decode(tag).unwrap_or_default();
        self.roots().any(|root| {
            root.id == id && hmac::verify(&root.signing(purpose), message, &tag).is_ok()
        })
    }

    pub fn is_current_key_of(&self, signature: &str) -> bool {
        signature.split('.').next() == Some(&self.current.id)
    }

    pub fn knows_key_of(&self, signature: &str) -> bool {
        self.roots()
            .any(|root| signature.split('.').next() == Some(&root.id))
    }

    /// `purpose.claims.keyid.signature`. Anyone can read the claims; nobody else can make or alter
    /// them.
    pub fn seal(&self, purpose: &str, claims: &impl Serialize) -> Result<String> {
        let claims = encode(serde_json::to_vec(claims).map_err(Error::internal)?);
        Ok(format!(
            "{purpose}.{claims}.{}",
            self.sign(purpose, claims.as_bytes())
        ))
    }

    pub fn open<T: DeserializeOwned>(&self, purpose: &str, token: &str) -> Option<T> {
        let rest = token.strip_prefix(purpose)?.strip_prefix('.')?;
        let (claims, signature) = rest.split_once('.')?;
        if !self.verifies(purpose, claims.as_bytes(), signature) {
            return None;
        }
        serde_json::from_slice(&decode(claims)?).ok()
    }

    /// Encrypts, for `owner` alone.
    pub fn wrap(&self, owner: &str, secret: &[u8]) -> Result<String> {
        encrypt(self.current.derive("wrap").as_ref(), owner, secret)
    }

    pub fn unwrap(&self, owner: &str, wrapped: &str) -> Result<Vec<u8>> {
        let opened = self
            .roots()
            .find_map(|root| decrypt(root.derive("wrap").as_ref(), owner, wrapped).ok());
        opened.ok_or_else(|| Error::damaged("an encrypted key"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seal_opens_only_unaltered_for_its_purpose_and_under_a_known_secret() {
        let old = "o".repeat(32);
        let new = "n".repeat(32);
        let token = Keyring::new(&old, None).unwrap().seal("one", &7).unwrap();
        let rotating = Keyring::new(&new, Some(&old)).unwrap();
        assert_eq!(rotating.open("one", &token), Some(7));
        assert_eq!(
            rotating.open::<u8>("two", &token.replacen("one", "two", 1)),
            None
        );
        assert_eq!(
            rotating.open::<u8>("one", &token.replacen(&encode("7"), &encode("8"), 1)),
            None
        );
        assert_eq!(
            Keyring::new(&new, None).unwrap().open::<u8>("one", &token),
            None
        );
        assert!(
            rotating
                .unwrap("next door", &rotating.wrap("home", b"key").unwrap())
                .is_err()
        );
    }
}
