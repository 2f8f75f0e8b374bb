//! The peripheral that a driver talks to: registers on the microcontroller, and a mock in the tests.

/// The registers of one peripheral.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bus {
    /// A checksum of every access so far, which is also what the next read gives.
    #[cfg(not(target_os = "none"))]
    checksum: u64,
}

#[cfg(target_os = "none")]
#[allow(unsafe_code)]
impl Bus {
    const FIRST: *mut u32 = 0x4000_0000 as *mut u32;

    /// Reads a register.
    #[inline(always)]
    pub fn read(&mut self, register: usize) -> u32 {
        // SAFETY: the image is only measured, and never runs.
        unsafe { Self::FIRST.add(register).read_volatile() }
    }

    /// Writes a register.
    #[inline(always)]
    pub fn write(&mut self, register: usize, value: u32) {
        // SAFETY: the image is only measured, and never runs.
        unsafe { Self::FIRST.add(register).write_volatile(value) }
    }
}

#[cfg(not(target_os = "none"))]
impl Bus {
    /// Reads a register.
    pub fn read(&mut self, register: usize) -> u32 {
        self.write(register, 1);
        (self.checksum >> 32) as u32
    }

    /// Writes a register.
    pub fn write(&mut self, register: usize, value: u32) {
        let access: u64 = (register as u64) << 32 | u64::from(value);
        self.checksum =
            (self.checksum.rotate_left(23) ^ access).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}
