//! Declarations shared by the value types.

/// Declares an extensible enum whose variants have the stable names used in output.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// Only the tests of saved statements ask, and not of every enum.
            #[cfg(test)]
            #[allow(dead_code)]
            pub(crate) const COUNT: usize = [$($text),*].len();

            /// The stable name, as printed and as written in JSON.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> Result<Self, $crate::error::Error> {
                $(
                    if text.trim().eq_ignore_ascii_case($text) {
                        return Ok(Self::$variant);
                    }
                )*
                let expected = concat!("one of:" $(, " ", $text)*);
                Err(Self::Err::invalid_value(text, expected))
            }
        }

        serde_as_text!($name);
    };
}

/// Serialises a value as the text that it prints and parses. Where the printed text would not
/// parse back to the same value, a second argument names the method that gives a text that does.
macro_rules! serde_as_text {
    ($name:ty) => {
        serde_as_text!($name, to_string);
    };
    ($name:ty, $to_text:ident) => {
        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.$to_text())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
