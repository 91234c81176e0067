//! Reading audio from WAV, FLAC and Ogg files.

use super::Audio;
use crate::base::error::{At, Error, Result, Warning};
use crate::base::files::{self, MIB};
use std::io::ErrorKind;
use std::path::Path;
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_WAVE;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

/// The largest audio file.
const MAX_AUDIO_BYTES: u64 = 2048 * MIB;
const FORMATS: &str = "springlab reads WAV (PCM or float), FLAC and Ogg Vorbis";

impl Audio {
    /// Reads a file by its contents, whatever it is called, and averages its channels.
    pub fn load(path: &Path) -> Result<Self> {
        let file = files::open(path, MAX_AUDIO_BYTES)?;
        let mut audio = Self::decode(file).map_err(|error| error.within(path.display()))?;
        for warning in &mut audio.warnings {
            warning.place = format!("{}: {}", path.display(), warning.place);
        }
        Ok(audio)
    }

    pub(super) fn decode(source: impl MediaSource + 'static) -> Result<Self> {
        let decoded = crate::base::panics::caught(|| Self::decode_unguarded(Box::new(source)));
        decoded.unwrap_or_else(|| Err(Error::input("contents", "the file is damaged")))
    }

    fn decode_unguarded(source: Box<dyn MediaSource>) -> Result<Self> {
        let bytes = source.byte_len().unwrap_or(0);
        let source = MediaSourceStream::new(source, Default::default());
        let probed =
            symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default());
        let unreadable = |cause: &dyn std::fmt::Display| Error::input("header", format!("{cause}; {FORMATS}"));
        let mut format = probed.map_err(|cause| unreadable(&cause))?;
        let track = format.default_track(TrackType::Audio).ok_or_else(|| unreadable(&"there is no audio track"))?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or_else(|| unreadable(&"the codec is unknown"))?;
        let mut audio = Self::new(codec.sample_rate.unwrap_or_default(), Vec::new())?;
        let channels = codec.channels.as_ref().map_or(1, |channels| channels.count());
        // symphonia undoes channel coupling in the wrong order, which shows where couplings are chained, as in 5.1.
        if codec.codec == CODEC_ID_VORBIS && channels == 6 {
            audio.warnings.push(Warning::new("header", "5.1 Vorbis is not decoded exactly; convert it to WAV or FLAC"));
        }
        let frame_bits = u64::from(codec.bits_per_sample.unwrap_or(64)) * channels as u64;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &AudioDecoderOptions::default());
        let (mut decoder, id, promised) = (decoder.map_err(|cause| unreadable(&cause))?, track.id, track.num_frames);
        // A WAV file that was streamed promises all that its header can say.
        let held = if format.format_info().format == FORMAT_ID_WAVE { bytes * 8 / frame_bits.max(1) } else { u64::MAX };
        audio.check_room(promised.unwrap_or(0).min(held) as usize)?;
        audio.read_packets(format.as_mut(), decoder.as_mut(), id)?;
        if audio.samples.is_empty() {
            return Err(Error::input("0 s", "the file holds no samples"));
        }
        let missing = promised.map_or(0, |promised| promised.saturating_sub(audio.samples.len() as u64));
        if missing > u64::from(audio.rate) / 20 {
            let text = format!("the audio ends {:.2} s before its header says", missing as f64 / f64::from(audio.rate));
            audio.warnings.push(Warning::new(audio.place(), text));
        }
        Ok(audio)
    }

    fn read_packets(&mut self, format: &mut dyn FormatReader, decoder: &mut dyn AudioDecoder, id: u32) -> Result<()> {
        let mut interleaved: Vec<f32> = Vec::new();
        loop {
            let packet = match format.next_packet() {
                Ok(Some(packet)) if packet.track_id == id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return Ok(()),
                Err(Failure::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
                Err(Failure::ResetRequired) => return Err(Error::input(self.place(), "a second stream is chained on")),
                Err(cause) => return Err(Error::input(self.place(), cause)),
            };
            let block = decoder.decode(&packet).at(self.place())?;
            self.check_room(block.frames())?;
            block.copy_to_vec_interleaved(&mut interleaved);
            let channels = block.num_planes().max(1);
            self.samples.extend(interleaved.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32));
        }
    }

    fn place(&self) -> String {
        format!("{:.3} s", self.seconds())
    }
}
