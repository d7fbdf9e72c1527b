//! The one way to say what becomes of a field that may be absent.

/// What a request does to an optional field.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Patch<T> {
    #[default]
    Keep,
    Set(T),
    Clear,
}

impl<T> Patch<T> {
    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    /// Returns the new value, if the field is set.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Keep | Self::Clear => None,
        }
    }

    /// Converts the new value, if the field is set.
    pub fn try_map<U, E>(self, convert: impl FnOnce(T) -> Result<U, E>) -> Result<Patch<U>, E> {
        Ok(match self {
            Self::Keep => Patch::Keep,
            Self::Set(value) => Patch::Set(convert(value)?),
            Self::Clear => Patch::Clear,
        })
    }
}

impl<T: Clone> Patch<T> {
    /// Returns the patch, or if `clears` and it says nothing, one that clears the field.
    pub fn or_clear(&self, clears: bool) -> Self {
        if clears && self.is_keep() {
            Self::Clear
        } else {
            self.clone()
        }
    }

    /// Changes a field that is `None` when it is cleared.
    pub fn apply(&self, field: &mut Option<T>) {
        if !self.is_keep() {
            *field = self.value().cloned();
        }
    }

    /// Changes a field that has its default value when it is cleared.
    pub fn apply_or_default(&self, field: &mut T)
    where
        T: Default,
    {
        if !self.is_keep() {
            *field = self.value().cloned().unwrap_or_default();
        }
    }
}

/// A value that was not given leaves its field as it is.
impl<T> From<Option<T>> for Patch<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Keep, Self::Set)
    }
}
