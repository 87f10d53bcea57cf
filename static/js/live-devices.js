// Opens the camera and the microphone, and says in plain words why that failed.

const PICTURE = { width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 30 } };
// Each of these would smooth away the roughness that is being measured.
const SOUND = { noiseSuppression: false, autoGainControl: false, echoCancellation: false };
// The first that the browser can write. These play back without being encoded again.
const VIDEO_TYPES = ["video/webm;codecs=vp8,opus", "video/mp4"];
const SOUND_TYPES = ["audio/webm;codecs=pcm", "audio/webm;codecs=opus", "audio/mp4"];
const BITS_PER_PIXEL = 0.15;

/** Why this page cannot record at all, if it cannot. */
export function obstacle() {
  if (!isSecureContext) {
    return "Browsers allow a camera or a microphone only on a secure page. Open MotorLens at its https:// address, or at localhost on the computer where it runs.";
  }
  if (!navigator.mediaDevices || !window.MediaRecorder) return "This browser cannot record. Use a current Chrome, Edge, Firefox or Safari.";
}

/** `camera` and `microphone` are each a device's id, "" for the usual one, or null for none. */
export async function openDevices(camera, microphone) {
  const wanted = (id, settings) => id !== null && { ...settings, deviceId: id ? { exact: id } : undefined };
  try {
    return await navigator.mediaDevices.getUserMedia({ video: wanted(camera, PICTURE), audio: wanted(microphone, SOUND) });
  } catch (error) {
    const device = [camera !== null && "camera", microphone !== null && "microphone"].filter(Boolean).join(" or ");
    const causes = {
      NotAllowedError: `The browser was not allowed to use the ${device}. Allow it in the site settings beside the address, and in the computer's privacy settings, then try again.`,
      NotFoundError: `No ${device} was found. Plug it in, then try again.`,
      OverconstrainedError: `That ${device} is no longer there. Choose another.`,
      NotReadableError: `The ${device} did not start. Close any other program that uses it, then try again.`,
    };
    throw new Error(causes[error.name] ?? `The ${device} could not be opened: ${error.message}`);
  }
}

/** Fill a select with the devices of its `data-kind`. They have names only once one is open. */
export async function listDevices(select, track) {
  const devices = (await navigator.mediaDevices.enumerateDevices()).filter((each) => each.kind === select.dataset.kind && each.deviceId);
  if (!devices.length) return;
  const none = [...select.options].filter((option) => option.value === "none");
  const chosen = track?.getSettings().deviceId ?? select.value;
  select.replaceChildren(...devices.map((each) => new Option(each.label, each.deviceId, false, each.deviceId === chosen)), ...none);
  if (chosen === "none") select.value = chosen;
}

export const hasMicrophone = async () => (await navigator.mediaDevices.enumerateDevices()).some((each) => each.kind === "audioinput");

/** Whether the browser cleans up the sound although it was asked not to. */
export const isProcessed = (track) => Object.keys(SOUND).some((name) => track.getSettings()[name]);

export function recorderOf(stream) {
  const picture = stream.getVideoTracks()[0]?.getSettings();
  // Firefox records nothing if the type names a codec for a track that is not there.
  const types = (picture ? VIDEO_TYPES : SOUND_TYPES).map((type) => (stream.getAudioTracks().length ? type : type.replace(",opus", "")));
  return new MediaRecorder(stream, {
    mimeType: types.find((type) => MediaRecorder.isTypeSupported(type)),
    videoBitsPerSecond: picture && Math.round(BITS_PER_PIXEL * picture.width * picture.height * PICTURE.frameRate.ideal),
    audioBitsPerSecond: picture ? 96_000 : 256_000,
  });
}

/** Show the sound's peak in a meter from -60 to 0 dB, until the returned function is called. */
export function showLevel(stream, meter) {
  const context = new AudioContext();
  const analyser = context.createAnalyser();
  const samples = new Float32Array(analyser.fftSize);
  context.createMediaStreamSource(stream).connect(analyser);
  const timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    meter.value = Math.max(20 * Math.log10(Math.max(...samples.map(Math.abs))), meter.min);
  }, 60);
  return () => {
    clearInterval(timer);
    context.close();
  };
}
