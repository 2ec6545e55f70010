//! Launches a kernel that takes images, as a file of JSON says it.

use ash::prelude::VkResult;
use ash::vk;
use serde::Deserialize;

use crate::resources::{COLOR, Descriptor, LAYOUT, Recorder};
use crate::scene::{Kind, Resource};
use crate::vulkan::{Entry, Gpu};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    groups: [u32; 3],
    /// By binding. `null` stands for the image that the kernel writes.
    arguments: Vec<Option<Resource>>,
    /// The width and the height of that image.
    pub size: [u32; 2],
    /// The flags of each literal sampler, as the module's reflection gives them.
    #[serde(default)]
    samplers: Vec<u32>,
}

/// Gives the channels of the image that the kernel has written.
pub fn launch(gpu: &Gpu, launch: &Launch, entry: &Entry, spirv: &[u8]) -> VkResult<Vec<f32>> {
    let [width, height] = launch.size;
    let count = (4 * width * height) as usize;
    let mut result = std::ptr::null_mut();
    gpu.submit(|commands| {
        let recorder = Recorder { gpu, commands };
        let target = recorder.image(Kind::Plane, COLOR, [width, height, 1, 1], 1)?;
        let written = vk::DescriptorImageInfo::default().image_layout(LAYOUT).image_view(target.view);
        let arguments = launch.arguments.iter().map(|argument| match argument {
            Some(resource) => recorder.descriptor(resource),
            None => Ok((vk::DescriptorType::STORAGE_IMAGE, Descriptor::Image(written))),
        });
        let mut sets = vec![recorder.bind(arguments)?];
        if !launch.samplers.is_empty() {
            sets.push(recorder.bind(launch.samplers.iter().map(|&flags| literal_sampler(gpu, flags)))?);
        }
        let (layouts, sets): (Vec<_>, Vec<_>) = sets.into_iter().unzip();
        let layout = gpu.pipeline_layout(&layouts)?;
        let (buffer, mapped) = recorder.buffer(&vec![0.0; count])?;
        result = mapped;
        recorder.barrier(&[]);
        let [x, y, z] = launch.groups;
        // SAFETY: each Vulkan call gets live handles and descriptions that outlive it.
        unsafe {
            gpu.device.cmd_bind_pipeline(commands, COMPUTE, gpu.compute_pipeline(spirv, entry, layout)?);
            gpu.device.cmd_bind_descriptor_sets(commands, COMPUTE, layout, 0, &sets, &[]);
            gpu.device.cmd_dispatch(commands, x, y, z);
            recorder.barrier(&[]);
            gpu.device.cmd_copy_image_to_buffer(
                commands,
                target.handle,
                LAYOUT,
                buffer,
                &[target.level(0, [width, height, 1])],
            );
        }
        Ok(())
    })?;
    // SAFETY: the mapping spans that many numbers, and the device is done.
    Ok(unsafe { std::slice::from_raw_parts(result, count) }.to_vec())
}

/// Bit 0 is for normalized coordinates, the next three are the addressing mode, and bit 5 is for a linear filter.
fn literal_sampler(gpu: &Gpu, flags: u32) -> VkResult<(vk::DescriptorType, Descriptor)> {
    use vk::SamplerAddressMode as Mode;
    let mode = match flags & 0xe {
        4 => Mode::CLAMP_TO_BORDER,
        6 => Mode::REPEAT,
        8 => Mode::MIRRORED_REPEAT,
        _ => Mode::CLAMP_TO_EDGE,
    };
    let filter = if flags & 0x20 == 0 { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let description = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .address_mode_u(mode)
        .address_mode_v(mode)
        .address_mode_w(mode)
        .unnormalized_coordinates(flags & 1 == 0);
    // SAFETY: the device is live.
    let sampler = unsafe { gpu.device.create_sampler(&description, None)? };
    Ok((vk::DescriptorType::SAMPLER, Descriptor::Image(vk::DescriptorImageInfo::default().sampler(sampler))))
}
